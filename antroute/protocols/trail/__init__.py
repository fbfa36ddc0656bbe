"""`trail`: ants that steer toward the least mean delay, and forget by evaporation."""
