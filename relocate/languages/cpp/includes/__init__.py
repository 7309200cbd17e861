"""Includes: `binding` finds what each one means, and `respelling` how to go on meaning it.

`reach` tells which search paths a file is compiled with, and `resolution` searches one as the compiler does.
Where that finds nothing, `guessing` goes by the end of the path.
"""
