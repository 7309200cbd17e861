"""The paths that git itself keeps: the targets of symbolic links, and the places of submodules."""
