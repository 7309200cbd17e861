#ifndef TALLY_OPERATORS_DETAIL_RING_H_
#define TALLY_OPERATORS_DETAIL_RING_H_

#include <vector>

namespace tally::operators::detail {

// Takes one number from each worker, and gives every worker the sum of all.
// The numbers travel round a ring, so each worker talks only to its neighbours.
//
// Throws std::length_error if there are more workers than one ring may have.
std::vector<double> AllReduce(const std::vector<double>& parts);

}  // namespace tally::operators::detail

#endif  // TALLY_OPERATORS_DETAIL_RING_H_
