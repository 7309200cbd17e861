"""What follows a move by custom: header guards, namespaces, forwarding headers and formatting."""
