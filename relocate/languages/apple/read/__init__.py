"""Finds the paths of a project or a package, and what each starts from."""
