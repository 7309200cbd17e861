"""Parses one file. Nothing is preprocessed, and no name is looked up.

parser        reads a file into an outline
outline       its namespace blocks, and the statements and macros in them
token_run     a statement's tokens, with its brackets paired and its qualified names (chains) found
declarations  what a statement declares in its namespace
local_names   what it declares inside itself: parameters, locals and members
"""
