"""Automake and Autoconf. A Makefile.am is evaluated as a makefile, and its variables then have meanings."""
