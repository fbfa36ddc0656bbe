"""AntNet's routers and ants. Evaporation and port-down handling are extensions to the paper."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from antroute.engine.router import Port, Protocol, Router
from antroute.engine.walks import Walk
from antroute.protocols.antnet import table
from antroute.protocols.antnet.ant import journey, new_ant
from antroute.protocols.demand import RecentDemand, pick_destination
from antroute.protocols.options import Start
from antroute.rules import KernelMethod
from antroute.settings import NonNegative, Positive, Seconds, Share, Timer, Word

EVAPORATION_TICK = 0.1  # seconds between updates of the rows that no ant visits

TUNED: dict[str, Any] = {"interval": 0.1, "alpha": 0.1, "c": 1.0, "squash": 7.0}
TUNED |= {"max_reinforcement": 0.15, "processing": 0.0, "u_turns": False}


class AntNet(Protocol):
    class Options(Protocol.Options):
        interval: Timer = 0.3
        alpha: NonNegative = 0.3
        eta: Annotated[Share, Field(gt=0)] = 0.005
        c: Positive = 0.3
        c1: Annotated[Share, Field(gt=0)] = 0.7
        c2: Share = 0.3
        z: NonNegative = 1.7
        squash: Annotated[Positive, Field(le=100)] = 5.0
        data_exponent: Annotated[Positive, Field(le=100)] = 1.2
        processing: Seconds = 0.003
        max_reinforcement: Share = 1.0
        evaporation: NonNegative = 0.0
        start: Start = "shortest"
        preset: Annotated[Literal["published", "tuned"], Word] = "published"

        @model_validator(mode="after")
        def _apply_preset(self) -> Self:
            if self.preset == "tuned":
                vars(self).update({key: TUNED[key] for key in TUNED.keys() - self.model_fields_set})
            return self

    flying = False

    next_port = KernelMethod(table.next_port)
    reinforcement = KernelMethod(table.reinforcement)
    evaporate = KernelMethod(table.evaporate)
    learn = KernelMethod(table.learn, rules=("reinforcement", "evaporate"))
    refresh = KernelMethod(table.refresh, rules=("evaporate",))
    ant = Walk(journey, new_ant, rules=("next_port", "learn"))

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        plan, self._fading = router.plan, False
        self.trails = np.zeros(router.routes.shape)
        self.models = np.zeros(plan.network.size, table.MODEL)
        if options.start == "shortest":  # as if one ant had crossed the empty network
            self.trails[:] = plan.routes("time")[:, router.arcs]
            trips = plan.distances("time")[:, router.index]
            trips = trips + options.processing * plan.distances("hops")[:, router.index]
            self.models["mean"] = self.models["best"] = trips
            self.models["samples"] = np.isfinite(trips)
        constants = "alpha eta c1 c2 z squash data_exponent max_reinforcement evaporation"
        self.table = table.AntNetTable(
            trails=self.trails,
            aged=np.zeros(plan.network.size),
            models=self.models,
            routes=router.routes,
            links=router.links,
            meters=router.meters,
            neighbours=np.array([port.neighbour.index for port in router.ports], np.int64),
            weights=np.zeros(len(router.ports)),
            window=5 * options.c / options.eta,
            **{name: getattr(options, name) for name in constants.split()},
        )
        self.pick_destination = RecentDemand.of(router).bind(pick_destination)

    def start(self) -> None:
        self.refresh(0.0)
        self.router.every(self.options.interval, self.launch)
        self._keep_evaporating()

    def options_changed(self) -> None:
        self.refresh(self.env.now)  # at the old rate, up to now
        self.table.update(evaporation=self.options.evaporation)
        self._keep_evaporating()

    def _keep_evaporating(self) -> None:
        fades = self.options.evaporation or type(self).evaporate is not AntNet.evaporate
        if fades and not self._fading:
            self._fading = True
            self.router.every(EVAPORATION_TICK, lambda: self.refresh(self.env.now))

    def port_changed(self, port: Port) -> None:
        """A dead port's share goes to the others, in proportion to theirs."""
        if not port.up:  # the best times seen through it are out of reach
            self.models["samples"][self.table.trails[:, port.index] > 0.5] = 0
        self.refresh(self.env.now)

    def launch(self) -> None:
        destination = self.pick_destination(self.env.now, self.router.random.random())
        self.router.launch(self.ant(destination, self.flying))


class AntNetFa(AntNet):
    """AntNet-FA: forward ants fly past the queues, and backward ants estimate the time saved."""

    flying = True
