"""Graphs and charts as pictures, or as source text for one."""
