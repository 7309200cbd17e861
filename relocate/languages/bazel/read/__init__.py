"""Evaluates each BUILD file. A macro is not run: its call is read as a rule is."""
