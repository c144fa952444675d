"""Models in the syntax of the R package lavaan."""
