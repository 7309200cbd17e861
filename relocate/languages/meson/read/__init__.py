"""Evaluates each meson.build on every branch at once, and runs nothing."""
