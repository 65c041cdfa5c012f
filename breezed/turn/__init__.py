"""One turn: look up, select, answer, check. `run.run_turn` is the whole of it."""
