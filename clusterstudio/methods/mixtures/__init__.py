"""The parts of the mixture method: models, terms, EM, starts and the search by BIC."""
