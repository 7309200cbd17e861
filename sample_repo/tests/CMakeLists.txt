cc_test(channel_test SRCS channel_test.cc ../operators/detail/channel.cc)
cc_test(mean_test SRCS mean_test.cc DEPS mean_op)
