"""Step 2: choose what the answering model is given."""
