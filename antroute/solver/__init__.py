"""The static solver: one colony loop, update rules, and a module for each problem."""
