"""Works out what names mean across files, before the change and after it. Nothing is edited here.

index            loads the files that matter, and holds what the next four modules find
codebase         the loaded files, and which can see which
symbols          the names that they declare in namespaces
placement        which blocks and statements change namespace
lookup           C++ name lookup, on either side of the change
shadowing        whether a local or a member hides a namespace's name
macro_arguments  whether a macro looks its argument up, or pastes it
"""
