"""Finding the groups unaided: whether there are any, how many, and of which shape."""
