"""Our training step in other frameworks. Each runs in a process of its own."""
