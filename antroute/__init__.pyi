"""The public names. `__init__.py` reads this list, and imports each one on first use."""

from . import plots as plots
from . import report as report
from .engine.controller import Controller as Controller
from .engine.controller import Observation as Observation
from .engine.observers.custom import Observer as Observer
from .engine.results import Run as Run
from .engine.router import Port as Port
from .engine.router import Protocol as Protocol
from .engine.router import Router as Router
from .errors import InputError as InputError
from .lab.server import open_lab as open_lab
from .network.topology import load_network as load_network
from .network.topology import to_graph as to_graph
from .results.comparison import Comparison as Comparison
from .results.comparison import Sweep as Sweep
from .scenario.reading import load_scenario as load_scenario
from .simulation import Simulation as Simulation
from .solver.ant import pick as pick
from .solver.api import SolveResult as SolveResult
from .solver.api import solve as solve
from .solver.optimize import minimize as minimize
from .solver.problem import Problem as Problem
from .studies.batch import run as run
from .studies.batch import sweep as sweep
from .studies.describe import info as info
from .studies.evaporation import evaporation as evaporation
from .studies.failures.analysis import failures as failures
from .studies.loading import load as load
from .studies.paper import reproduce_paper as reproduce_paper

__version__: str
