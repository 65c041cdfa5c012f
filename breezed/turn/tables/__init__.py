"""Tables: the same facts about several things, with each cell looked up by itself."""
