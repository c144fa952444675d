"""The linear systems behind the graphs, and data."""
