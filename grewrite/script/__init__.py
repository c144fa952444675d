"""Scripts: statements, the table of queries, and what results look like."""
