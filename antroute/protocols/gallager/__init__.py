"""`gallager`: minimum-delay routing on a distance vector (Gallager, 1977)."""
