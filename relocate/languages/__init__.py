"""The languages whose references follow a move."""
