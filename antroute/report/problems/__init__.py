"""A `draw(result)` for each of the solver's problems, in a module named as the problem's is."""
