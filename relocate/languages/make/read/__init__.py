"""Evaluates makefiles on every branch at once, and runs nothing."""
