"""AntNet-FA: forward ants fly past the queues, and backward ants estimate the time saved."""

import numpy as np

from antroute.engine.router import Port, Process
from antroute.protocols.antnet.protocol import AntNet, ant_bytes


class AntNetFa(AntNet):
    forward_priority = True

    def backward_ant(self, path: np.ndarray, times: np.ndarray, ports: list[Port]) -> Process:
        """Retrace the path, replacing each hop's time by what a data packet would need now."""
        size, processing = ant_bytes(len(ports)), self.options.processing
        bits = self.router.plan.packet_bits
        for here in range(len(ports) - 1, -1, -1):
            port = ports[here]
            if not (yield port.far_end.send(size, True, processing)):
                return
            hop = port.backlog + bits / port.capacity + port.delay + processing
            times[here] = times[here + 1] - hop
            port.router.protocol.learn(path, times, here, port.index, self.env.now)
