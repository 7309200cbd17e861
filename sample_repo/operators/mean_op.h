#ifndef TALLY_OPERATORS_MEAN_OP_H_
#define TALLY_OPERATORS_MEAN_OP_H_

#include <vector>

#include "base/shard.h"

namespace tally::operators {

// The mean of the numbers that all the workers hold. There must be some.
double Mean(const std::vector<base::Shard>& shards);

}  // namespace tally::operators

#endif  // TALLY_OPERATORS_MEAN_OP_H_
