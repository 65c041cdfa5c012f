"""A text from elsewhere: what it cites, in whatever style, and where its words were typed."""
