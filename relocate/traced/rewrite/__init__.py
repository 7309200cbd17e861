"""Edits a build through its traced values. Nothing outside this package and the rewriters knows the move."""
