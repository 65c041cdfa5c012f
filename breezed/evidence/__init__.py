"""From retrieved text to a numbered block, and from an answer to checked citations. No I/O happens here."""
