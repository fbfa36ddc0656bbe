"""The routing protocols, one to a module. They use only what a user's protocol gets."""
