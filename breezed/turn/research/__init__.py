"""Research: a plan that the user approves, and the report on its steps."""
