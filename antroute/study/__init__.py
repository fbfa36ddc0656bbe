"""Scenarios, replications, sweeps, failure analysis, statistics and stored results."""
