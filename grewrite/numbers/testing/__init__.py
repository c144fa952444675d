"""A model's independencies against data."""
