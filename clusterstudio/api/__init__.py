"""The Python door: thin calls into the pipeline."""
