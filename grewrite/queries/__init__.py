"""The questions that a model answers, each a thin layer over the rules."""
