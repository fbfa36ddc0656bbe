"""TCP as Linux runs it, compiled. It knows connections and headers, and nothing of routers."""
