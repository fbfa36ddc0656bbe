"""What the studies return, and the statistics over their seeds."""
