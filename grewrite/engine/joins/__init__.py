"""The operator for any rule: it works on the edge matrix a row at a time."""
