"""What the fast executor adds to the step-by-step one: rewrites, proofs, batches and threads."""
