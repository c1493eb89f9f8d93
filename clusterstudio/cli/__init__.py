"""The command-line door: arguments in, summary out."""
