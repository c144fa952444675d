"""Rows and columns: edge lists, adjacency matrices and listings, in CSV and its kin."""
