"""Claims in, verdicts out."""
