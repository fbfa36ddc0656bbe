"""The tables of a scenario and their keys, which docs/using/scenarios.md describes."""
