"""CMake: `evaluation` runs the code statically, `read` says what that found, and `rewrite` keeps it true.

They speak to each other in the terms of `model` and `values`.
"""
