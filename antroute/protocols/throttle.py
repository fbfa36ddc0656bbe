"""The back-off with which routers pace their reactions, as FRRouting's SPF timers do."""

import math
from collections.abc import Callable

import simpy


class Throttle:
    """Runs an action `delay` after a request. Requests in quick succession wait out a hold
    time, which grows by `hold` up to `max_hold`, and is reset by a quiet spell as long."""

    def __init__(
        self,
        env: simpy.Environment,
        action: Callable[[], None],
        delay: float,
        hold: float,
        max_hold: float,
    ) -> None:
        self._env, self._action = env, action
        self._delay, self._first_hold, self._max_hold = delay, hold, max_hold
        self._hold, self._last, self.pending = hold, -math.inf, False

    def request(self) -> None:
        if self.pending:
            return
        wait = self._last + self._hold - self._env.now
        longer = min(self._hold + self._first_hold, self._max_hold)
        self._hold = longer if wait > 0 else self._first_hold
        self.pending = True
        self._env.timeout(max(wait, self._delay)).callbacks.append(self._fire)

    def _fire(self, _: simpy.Event) -> None:
        self.pending, self._last = False, self._env.now
        self._action()
