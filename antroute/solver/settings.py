"""A colony's parameters, and when a search stops."""

import math
import sys
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from antroute.errors import InputError, suggest


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The user's values override the problem's, which override the rule's and these."""

    algorithm: str
    ants: int = 25
    alpha: float = 1.0  # the trail's exponent
    beta: float = 2.0  # the heuristic's exponent
    evaporation: float = 0.1  # the share lost in each update
    greed: float = 0.0  # the chance of taking the strongest option outright
    floor: float | None = None  # MAX-MIN's lowest trail, as a share of its highest
    step: float = 0.3  # the gradient rule's learning rate
    elite: float = 0.1  # the share of solutions that the cross-entropy rule learns from
    local_search: bool = True
    frozen: bool = False  # the control: trails never change
    seed: int = 1
    threads: int = 1

    def __post_init__(self) -> None:
        require("ants", self.ants, 1, 100_000, whole=True)
        require("alpha", self.alpha, 0, 20)
        require("beta", self.beta, 0, 20)
        require("evaporation", self.evaporation, 0, 1)
        require("greed", self.greed, 0, 1)
        require("step", self.step, 0, 100)
        require("elite", self.elite, 0, 1)
        require("seed", self.seed, 0, whole=True)
        require("threads", self.threads, 1, 1024, whole=True)
        if self.floor is not None:
            require("floor", self.floor, 0, 1)


@dataclass(frozen=True, kw_only=True)
class Stop:
    """A search ends at the first of these limits that it meets."""

    time: float | None = None  # seconds, apart from compiling and loading code
    iterations: int | None = None
    target: float | None = None  # a cost that is good enough
    stagnation: int | None = None  # iterations without a better solution

    def __post_init__(self) -> None:
        for name, low in ("time", 0), ("iterations", 1), ("target", -math.inf), ("stagnation", 1):
            if (value := getattr(self, name)) is not None:
                require(name, value, low, whole=low == 1)

    def reason(self, seconds: float, iterations: int, cost: float, idle: int) -> str | None:
        """The name of a limit that has been met, if any."""
        if self.target is not None and cost <= self.target:
            return "target"
        if self.iterations is not None and iterations >= self.iterations:
            return "iterations"
        if self.stagnation is not None and idle >= self.stagnation:
            return "stagnation"
        return "time" if self.time is not None and seconds >= self.time else None


def require(name: str, value: Any, low: float, high: float = math.inf, whole: bool = False) -> None:
    """Refuse a parameter that is not a finite number from `low` to `high`."""
    most = sys.float_info.max
    if isinstance(value, Integral if whole else Real):
        number = int(value) if isinstance(value, Integral) else float(value)
        if max(low, -most) <= number <= min(high, most):
            return
    span = f" from {low:,.10g} to {high:,.10g}" if high < math.inf else f" of at least {low:g}"
    kind = "whole" if whole else "finite"
    raise InputError(f"{name} is {value!r}; give a {kind} number{span if low > -math.inf else ''}")


def require_word(name: str, word: Any, known: Collection[str]) -> None:
    """Refuse a parameter that is not one of the `known` words."""
    if not (isinstance(word, str) and word in known):
        raise InputError(f"unknown {name} {word!r}; {suggest(str(word), known)}")
