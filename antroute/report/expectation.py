"""The public home of the figure that sets real colonies beside the expected-update model."""

from antroute.solver.pictures.expectation import against_model

__all__ = ["against_model"]
