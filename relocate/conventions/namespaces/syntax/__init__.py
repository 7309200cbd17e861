"""What one file says. Nothing is preprocessed, and no name is looked up.

outlining     reads a file into an outline
outline       its namespace blocks, and the statements and macros in them
code          a statement's tokens, with its brackets paired and its qualified names (chains) found
declarations  what a statement declares in its namespace
interior      what it declares inside itself: parameters, locals and members
"""
