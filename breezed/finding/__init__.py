"""Whether the sources answer a question, and with which words.

The best stretches of the sources are read by a small model, which picks a few words from each.
Those are weighed: how many sources give the same, how old they are, and whether the checker finds
that the stretch states them. Last, the answer must fit what the question fixes.
"""
