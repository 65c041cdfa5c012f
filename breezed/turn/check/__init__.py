"""Step 4: check an answer, or any text, against its sources."""
