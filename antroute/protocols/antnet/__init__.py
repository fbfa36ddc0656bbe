"""AntNet (Di Caro and Dorigo, 1998)."""
