"""Rules to results: check, plan, run. It knows no statistics."""
