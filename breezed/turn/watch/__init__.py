"""One look of a watch: whether anything is new, which no language model decides, and the report."""
