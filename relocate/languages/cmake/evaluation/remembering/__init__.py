"""Skips the calls of a project's own functions that would only do again what they did before.

A large build spends its time in wrappers such as `cc_library()`. A call is summarised as it runs: all that
it read, and what it left behind. While its inputs are the same and nothing in it is in focus, its summary
is replayed in its place. A replayed call notes no references, so both trees must leave out the same calls.

calls      which calls are recorded, and which replayed
watching   what a call reads and writes
summaries  a call's inputs and effects, as data
code       the functions that a call can run, and numbers for their parts
encoding   the model's objects as data, and back
"""
