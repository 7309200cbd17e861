"""Everything that reads or writes a repository. No other package writes to it."""
