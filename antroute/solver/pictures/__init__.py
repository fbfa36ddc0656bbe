"""Pictures of the solver's results. Each problem has a module of its own name."""
