"""The operator for associative V-completions: reachability, with no closure built."""
