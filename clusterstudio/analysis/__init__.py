"""What is worked out about a result: spread, choice of k, projections."""
