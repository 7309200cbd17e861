"""Makefiles, as GNU make reads them, and Kbuild."""
