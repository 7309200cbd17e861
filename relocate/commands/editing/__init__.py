"""Renames that an editor makes. relocate only plans: the editor edits the text and renames the files.

session      one repository, kept in memory: what to answer before a rename, and after it
offers       what the editor is asked to do for one rename
changes      a plan as changes to text, and what an editor cannot do
unsaved      the text that the editor holds and the disk does not
outstanding  the findings of past renames, until they are mended
planning     the checks and the plan, whole or foreseen
preview      one such plan, for the Python API
"""
