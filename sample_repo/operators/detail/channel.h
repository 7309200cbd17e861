#ifndef TALLY_OPERATORS_DETAIL_CHANNEL_H_
#define TALLY_OPERATORS_DETAIL_CHANNEL_H_

#include <deque>

namespace tally {
namespace operators {
namespace detail {

// Carries numbers from one worker to the next, in the order they were sent.
class Channel {
 public:
  void Send(double value);

  // Throws std::logic_error if nothing is waiting.
  double Receive();

  bool empty() const { return waiting_.empty(); }

 private:
  std::deque<double> waiting_;
};

}  // namespace detail
}  // namespace operators
}  // namespace tally

#endif  // TALLY_OPERATORS_DETAIL_CHANNEL_H_
