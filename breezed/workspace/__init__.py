"""The user's files: the tree that may be shown, and the AGENTS.md, prompts and skills in it."""
