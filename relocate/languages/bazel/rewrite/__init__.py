"""Edits BUILD files, and leaves them as buildifier would."""
