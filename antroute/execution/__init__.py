"""Running tasks on workers or a cluster, and carrying users' code there."""
