"""The packet data plane: store and forward, with one event for each hop."""
