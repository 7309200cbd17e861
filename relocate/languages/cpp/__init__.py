"""C, C++ and their relatives: `read` finds what each include means, and `rewrite` how to go on meaning it."""
