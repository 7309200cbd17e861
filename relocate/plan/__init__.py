"""The planner, and the audit of what it plans."""
