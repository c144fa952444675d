"""Graphs as data: nodes, edges and what is attached to them."""
