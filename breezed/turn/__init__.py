"""One turn: acquire, gather, pack, answer, check. `run.run_turn` is the whole of it."""
