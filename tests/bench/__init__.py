"""Times relocate against `git mv` and sed. `make bench ARGS=--help` tells how."""
