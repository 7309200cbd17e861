"""Edits makefiles."""
