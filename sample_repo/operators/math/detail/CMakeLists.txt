cc_library(kahan SRCS kahan.cc)
