"""Separation: verdicts, separators, and lists of independencies."""
