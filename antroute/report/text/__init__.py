"""Results as sentences and tables of plain text, for the terminal and the page alike."""
