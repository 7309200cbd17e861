#ifndef TALLY_BASE_SHARD_H_
#define TALLY_BASE_SHARD_H_

#include <vector>

namespace tally::base {

// The numbers that one worker holds.
using Shard = std::vector<double>;

}  // namespace tally::base

#endif  // TALLY_BASE_SHARD_H_
