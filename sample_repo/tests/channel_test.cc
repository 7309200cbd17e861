#include "../operators/detail/channel.h"

using tally::operators::detail::Channel;

int main() {
  Channel channel;
  channel.Send(1);
  channel.Send(2);
  const bool in_order = channel.Receive() == 1 && channel.Receive() == 2;
  return in_order && channel.empty() ? 0 : 1;
}
