"""Reads configure.ac and each Makefile.am."""
