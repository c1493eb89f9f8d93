"""Table and options in, steps and a result out: the one path behind every door."""
