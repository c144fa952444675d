"""Maximum likelihood for linear models."""
