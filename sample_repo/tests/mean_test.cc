#include "operators/mean_op.h"

int main() { return tally::operators::Mean({{1, 2}, {}, {6}}) == 3 ? 0 : 1; }
