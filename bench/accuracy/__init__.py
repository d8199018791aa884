"""Error against seconds: whole runs of the programs, as a user starts them."""
