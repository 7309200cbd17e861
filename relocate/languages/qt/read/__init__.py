"""What each generated include is made from, and what each resource collection lists."""
