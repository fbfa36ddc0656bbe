"""What watches a run. Each observer reads the plane at its own times, and changes nothing."""
