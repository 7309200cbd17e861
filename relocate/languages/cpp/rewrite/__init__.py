"""New spellings for the includes that a move would break, and the search roots that they need."""
