"""Results as pages. Each kind has a module with its `figures`, its `page` and its `brief`."""
