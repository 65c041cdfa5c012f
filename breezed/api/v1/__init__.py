"""Cited answers for any OpenAI client. It runs the same turn, and stores nothing."""
