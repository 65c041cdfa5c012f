"""Step 1: decide what to look up, and run the tools that do."""
