"""Words, sentences, languages and amounts. All of it is pure, and knows nothing of documents."""
