"""Step 3: stream the answer."""
