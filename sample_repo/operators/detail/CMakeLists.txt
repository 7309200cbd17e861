set(TALLY_MAX_WORKERS 8 CACHE STRING "The most workers that one ring may have")
configure_file(config.h.in config.h)

cc_library(ring SRCS channel.cc ring.cc)
