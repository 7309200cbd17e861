#include "operators/math/detail/kahan.h"

namespace tally::operators::math::detail {

double KahanSum(const base::Shard& values) {
  double sum = 0;
  double lost = 0;
  for (double value : values) {
    const double corrected = value - lost;
    const double next = sum + corrected;
    lost = (next - sum) - corrected;
    sum = next;
  }
  return sum;
}

}  // namespace tally::operators::math::detail
