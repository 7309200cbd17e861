"""Bounds that keep every answer quick. docs/safety.md lists them for users."""

FILE_BYTES = 64 * 1024 * 1024
MAP_BYTES = 32 * 1024 * 1024
MAP_RULES = 200_000
MAP_WILDCARD_RULES = 1000
SETTINGS_BYTES = 1024 * 1024
PATH_DEPTH = 200  # directories above a file that moves
# Untracked files are read only to give notes.
UNTRACKED_FILES = 2000
UNTRACKED_BYTES = 1024 * 1024
# The contents of files that the editor server keeps between requests.
KEPT_BYTES = 256 * 1024 * 1024

PAIRING_UNTRACKED = 20_000  # files that `fix` reads as what a missing file may have become
PAIRING_ALL_PAIRS = 2500  # past this many pairs of files, each is compared only with a shortlist
PAIRING_LOOKUPS = 500  # files that share one of its lines, from which a file's shortlist is made

CMAKE_NESTING = 120  # blocks, calls, includes and subdirectories, added up
CMAKE_RECURSION = 8  # calls of one function inside itself
CMAKE_LOOP_TURNS = 20_000
CMAKE_ENDLESS_TURNS = 2000  # of a while() that has met a break() which cannot be decided
ALTERNATIVES = 64  # values that one list element may have across branches
CMAKE_LIST_LENGTH = 200_000
WORD_LENGTH = 16_384
CMAKE_GROWING_CALL = 32  # arguments of a call that may or may not run, and gains bare names on each turn
CMAKE_READ_BYTES = 256 * 1024  # of a file that file(READ) or file(STRINGS) takes in
# A unit of work is one command, or a few of its arguments.
CMAKE_STATEMENT_WORK = 200_000  # of one outermost loop or call, less the files that it is the first to run
CMAKE_WORK = 3_000_000
CMAKE_SLOW_WORK = 10_000  # past this, an editor gets the edits of a plain rename before their audit
CMAKE_UNREACHED_FILES = 200  # past this many, only those are run that may matter to the move
CMAKE_CALLS_BEFORE_REMEMBERING = 4  # of one function
CMAKE_LARGE_CALL = 2000  # work past which the calls that a function makes are remembered, and not its own

CACHE_BYTES = 128 * 1024 * 1024
CACHE_KEYS = 5000  # on one shelf
CACHE_VARIANTS = 4  # entries under one key

# For Make, Automake, Meson and Bazel.
BUILD_NESTING = 40  # variables, calls, includes or conditionals, one inside another
BUILD_STEPS = 500_000  # words that one makefile expands, or expressions that one script evaluates
BUILD_LIST_LENGTH = 50_000
BUILD_TRIALS = 300  # times that a build is read again to try a repair
MAKEFILES = 500  # past this many, only those that a move concerns are read
