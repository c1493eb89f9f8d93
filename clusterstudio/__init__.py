"""Find the groups in a table."""
