"""A scenario's keys, reading it, and resolving it to what the engine runs."""
