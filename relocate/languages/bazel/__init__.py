"""Bazel, and Buck where it is alike."""
