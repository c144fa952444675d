"""One function for each query of the table: from a request to an answer."""
