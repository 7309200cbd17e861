"""Tests that plan in memory, with no git and no compiler."""
