"""What each command does, from the repository through the planner and back. No printing."""
