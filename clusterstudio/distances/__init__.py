"""Each distance once: its traits, its row transform and its kernel code."""
