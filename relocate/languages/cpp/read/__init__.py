"""What each include means.

`reach` tells which search paths a file is compiled with, and `search` goes through one as the compiler does.
Where that finds nothing, `suffix_match` goes by the end of the path. `binding` takes them in that order.
"""
