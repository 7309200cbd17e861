"""Reads one text, and knows nothing of the tree around it. All offsets count bytes."""
