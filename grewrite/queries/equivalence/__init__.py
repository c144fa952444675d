"""Classes of graphs that imply the same independencies."""
