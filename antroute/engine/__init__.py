"""The SimPy environment, routers and ports, the data planes, and measurement."""
