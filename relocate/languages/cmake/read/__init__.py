"""What an evaluation found, in the terms that every language shares."""
