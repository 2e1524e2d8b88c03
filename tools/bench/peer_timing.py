"""What the peers share."""

import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float32]


class Timing(NamedTuple):
    seconds: float
    answer: Any
    method: str


def iterate(step: Callable[[Any], Any], state: Any, iterations: int) -> tuple[float, Any]:
    """The median time of `step`, which must wait for its result, and the last state."""
    step(state)
    seconds = []
    for _ in range(iterations):
        start = time.perf_counter()
        state = step(state)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), state


def by_difference(fit: Callable[[int], Any], iterations: int, method: str) -> Timing:
    """`fit` of `iterations` less that of one, which leaves out checks, copies and last passes."""

    def timed(count: int) -> tuple[float, Any]:
        start = time.perf_counter()
        answer = fit(count)
        return time.perf_counter() - start, answer

    full, answer = timed(iterations)
    short = timed(1)[0]
    if full < 10:  # The first run also pays for pages and threads.
        full = min(full, timed(iterations)[0])
    return Timing((full - short) / (iterations - 1), answer, method)
