"""Failure analysis: every failure in turn, and what each protocol makes of it."""
