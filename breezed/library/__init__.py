"""The index of the user's folders. `indexer` writes it in a child, and `host` searches it."""
