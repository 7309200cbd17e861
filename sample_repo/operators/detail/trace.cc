// Prints what each of three workers holds after an all-reduce.

#include <iostream>

#include "../../base/shard.h"
#include "ring.h"

int main() {
  const tally::base::Shard parts = {1, 2, 3};
  int worker = 0;
  for (double sum : tally::operators::detail::AllReduce(parts)) {
    std::cout << "worker " << worker++ << " holds " << sum << "\n";
  }
}
