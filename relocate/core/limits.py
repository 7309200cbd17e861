"""Bounds that keep every answer quick. docs/safety.md lists them for users."""

FILE_BYTES = 64 * 1024 * 1024
MAP_BYTES = 32 * 1024 * 1024
MAP_RULES = 200_000
MAP_WILDCARD_RULES = 1000
SETTINGS_BYTES = 1024 * 1024
# Untracked files are read only to give notes.
UNTRACKED_FILES = 2000
UNTRACKED_BYTES = 1024 * 1024

CMAKE_NESTING = 120  # blocks, calls, includes and subdirectories, added up
CMAKE_RECURSION = 8  # calls of one function inside itself
CMAKE_LOOP_TURNS = 20_000
CMAKE_ENDLESS_TURNS = 2000  # of a while() that has met a break() which cannot be decided
CMAKE_ALTERNATIVES = 64  # values that one list element may have across branches
CMAKE_LIST_LENGTH = 200_000
CMAKE_WORD_LENGTH = 16_384
CMAKE_COMMANDS = 3_000_000
