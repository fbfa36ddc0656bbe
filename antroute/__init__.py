"""Dynamic network routing by ants, and a static ant colony solver on the same pheromone core."""

import lazy_loader

__version__ = "0.2.0"

# `__init__.pyi` lists the public names, for editors and for this: importing antroute costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
