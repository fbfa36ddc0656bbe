"""The lab: two protocols stepped side by side, behind a local page that can change their world."""
