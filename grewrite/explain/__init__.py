"""Why a result is what it is: proofs, traces, plans and counterexamples."""
