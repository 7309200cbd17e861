"""Xcode projects and Swift packages. In both, a path may start from a directory that another path names."""
