"""A module for each kind of result, with its `figures`, its `page` and its `brief`."""
