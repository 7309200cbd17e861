"""The trials behind docs/measurements.md. Each has a `make` target, and `ARGS=--help` tells how to run it.

replay, mine             repeat the moves that maintainers made; find more of those
shuffle, shuffle_python  make random moves, and let the compiler or the project's tests judge them
crossing                 rebase and merge real commits across a move
scale                    measure time and memory at one and ten times the size
"""
