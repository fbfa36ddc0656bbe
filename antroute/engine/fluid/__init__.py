"""The fluid data plane: flows and queue levels, at a cost that does not depend on link rates."""
