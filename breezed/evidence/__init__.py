"""Documents in, numbered passages out: `units` cuts, `rank` scores, `select` chooses."""
