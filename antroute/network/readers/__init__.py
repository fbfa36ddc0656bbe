"""One module for each family of file formats. Topology readers return a `Draft`."""
