"""From files and arrays to tables, and from tables to features."""
