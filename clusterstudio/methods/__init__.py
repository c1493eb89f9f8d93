"""One module a method, and the catalogue that lists them."""
