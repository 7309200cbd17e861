#include "operators/mean_op.h"

#include "detail/ring.h"
#include "math/detail/kahan.h"

namespace tally::operators {

double Mean(const std::vector<base::Shard>& shards) {
  std::vector<double> sums;
  std::vector<double> counts;
  for (const base::Shard& shard : shards) {
    sums.push_back(math::detail::KahanSum(shard));
    counts.push_back(shard.size());
  }
  return detail::AllReduce(sums).at(0) / detail::AllReduce(counts).at(0);
}

}  // namespace tally::operators
