#include "operators/detail/ring.h"

#include <stdexcept>

#include "operators/detail/channel.h"
#include "operators/detail/config.h"

namespace tally::operators::detail {

std::vector<double> AllReduce(const std::vector<double>& parts) {
  const std::size_t count = parts.size();
  if (count > TALLY_MAX_WORKERS) throw std::length_error("too many workers");
  std::vector<Channel> inboxes(count);
  std::vector<double> sums = parts;
  std::vector<double> in_hand = parts;
  for (std::size_t turn = 1; turn < count; ++turn) {
    for (std::size_t worker = 0; worker < count; ++worker) {
      inboxes[(worker + 1) % count].Send(in_hand[worker]);
    }
    for (std::size_t worker = 0; worker < count; ++worker) {
      in_hand[worker] = inboxes[worker].Receive();
      sums[worker] += in_hand[worker];
    }
  }
  return sums;
}

}  // namespace tally::operators::detail
