"""CMake: read it statically, find what names a path, and keep that true across a move."""
