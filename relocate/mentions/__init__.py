"""Paths outside C and CMake: other build systems, scripts, repository settings and prose."""
