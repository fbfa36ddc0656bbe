"""What the figures of networks and of the solver share."""
