"""Data sets: from files and frames to typed columns, or to a covariance matrix."""
