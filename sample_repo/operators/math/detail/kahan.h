#ifndef TALLY_OPERATORS_MATH_DETAIL_KAHAN_H_
#define TALLY_OPERATORS_MATH_DETAIL_KAHAN_H_

#include "base/shard.h"

namespace tally::operators::math::detail {

// Adds the numbers, and carries each rounding error into the next addition.
double KahanSum(const base::Shard& values);

}  // namespace tally::operators::math::detail

#endif  // TALLY_OPERATORS_MATH_DETAIL_KAHAN_H_
