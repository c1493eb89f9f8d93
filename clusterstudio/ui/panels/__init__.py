"""Controls and lists around the plots."""
