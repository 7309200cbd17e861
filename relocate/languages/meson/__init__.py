"""Meson."""
