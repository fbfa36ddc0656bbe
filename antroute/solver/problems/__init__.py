"""The built-in problems. Each has a line in `antroute.solver.registry`."""
