"""From an evaluation to the edits that keep it true."""
