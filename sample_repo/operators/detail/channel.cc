#include "channel.h"

#include <stdexcept>

namespace tally {
namespace operators {
namespace detail {

void Channel::Send(double value) { waiting_.push_back(value); }

double Channel::Receive() {
  if (empty()) throw std::logic_error("nothing was sent on this channel");
  const double value = waiting_.front();
  waiting_.pop_front();
  return value;
}

}  // namespace detail
}  // namespace operators
}  // namespace tally
