"""Induced graphs that take more than one transform."""
