"""CMake: `evaluation` reads the build, `editing` keeps it true, and `comparison` checks the result.

`project` takes them in that order. They speak to each other in the terms of `model` and `values`.
"""
