add_subdirectory(detail)
add_subdirectory(math)

cc_library(mean_op SRCS mean_op.cc DEPS ring kahan)
