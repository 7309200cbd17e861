"""C and C++: includes, header guards, namespaces and forwarding headers."""
