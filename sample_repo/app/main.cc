#include <operators/detail/config.h>
#include <operators/mean_op.h>

#include <iostream>

int main() {
  std::vector<tally::base::Shard> shards(TALLY_MAX_WORKERS);
  for (int number = 1; number <= 100; ++number) {
    shards[number % shards.size()].push_back(number);
  }
  std::cout << "The mean of 1 to 100 is " << tally::operators::Mean(shards)
            << "\n";
}
