"""Respells those paths, from the outermost inwards."""
