"""Times Lloyd's iterations in another library, and prints one JSON object.

Usage: peers.py jax|torch|sklearn POINTS.npy CENTRES.npy ITERATIONS

Each library gets every formulation that we know to be fast; the fastest counts.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float32]
Step = Callable[[Any], Any]


class Timing(NamedTuple):
    seconds: float
    centres: Table
    method: str


def iterate(step: Step, centres: Any, iterations: int) -> tuple[float, Any]:
    """The median time of `step`, which must wait for its result, and the last centres."""
    step(centres)
    seconds = []
    for _ in range(iterations):
        start = time.perf_counter()
        centres = step(centres)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), centres


def time_jax(points: Table, first: Table, iterations: int) -> list[Timing]:
    import jax
    import jax.numpy as jnp

    if jax.default_backend() != "gpu":
        sys.exit("JAX finds no GPU")
    clusters = len(first)

    def by_differences(x: Any, c: Any) -> Any:
        return jnp.argmin(sum((x[:, j, None] - c[:, j]) ** 2 for j in range(c.shape[1])), axis=1)

    def by_product(x: Any, c: Any) -> Any:
        return jnp.argmin((c * c).sum(1) - 2 * jnp.matmul(x, c.T, precision="highest"), axis=1)

    def by_scatter(rows: Any, labels: Any) -> Any:
        return jax.ops.segment_sum(rows, labels, clusters)

    def by_spread_scatter(rows: Any, labels: Any) -> Any:
        copies = 1024
        keys = jnp.arange(len(labels)) % copies * clusters + labels
        sums = jax.ops.segment_sum(rows, keys, copies * clusters)
        return sums.reshape(copies, clusters, -1).sum(0)

    def time_with(nearest: Callable[..., Any], add_up: Callable[..., Any]) -> Timing:
        @jax.jit
        def step(x: Any, c: Any) -> Any:
            sums = add_up(jnp.concatenate([x, jnp.ones((len(x), 1))], axis=1), nearest(x, c))
            return sums[:, :-1] / sums[:, -1:]

        seconds, centres = iterate(
            lambda c: step(resident, c).block_until_ready(), jnp.asarray(first), iterations
        )
        return Timing(seconds, np.asarray(centres), f"{nearest.__name__}, {add_up.__name__}")

    resident = jnp.asarray(points)
    return [
        time_with(nearest, add_up)
        for nearest in (by_product, by_differences)
        for add_up in (by_scatter, by_spread_scatter)
    ]


def time_torch(points: Table, first: Table, iterations: int) -> list[Timing]:
    import torch

    clusters = len(first)
    resident = torch.from_numpy(points).cuda()

    def by_product(c: Any) -> Any:
        squares = (c * c).sum(1)
        parts = resident.split(1 << 22)
        return torch.cat([torch.addmm(squares, x, c.T, alpha=-2).argmin(1) for x in parts])

    def by_scatter(labels: Any) -> Any:
        sums = torch.zeros(first.shape, device="cuda").index_add_(0, labels, resident)
        return sums / torch.bincount(labels, minlength=clusters)[:, None]

    def by_bincount(labels: Any) -> Any:
        sums = torch.stack([torch.bincount(labels, x, clusters) for x in resident.T], dim=1)
        return sums / torch.bincount(labels, minlength=clusters)[:, None]

    def time_with(average: Step) -> Timing:
        def step(c: Any) -> Any:
            moved = average(by_product(c))
            torch.cuda.synchronize()
            return moved

        seconds, centres = iterate(step, torch.from_numpy(first).cuda(), iterations)
        return Timing(seconds, centres.cpu().numpy(), f"by_product, {average.__name__}")

    return [time_with(by_scatter), time_with(by_bincount)]


def time_sklearn(points: Table, first: Table, iterations: int) -> list[Timing]:
    from sklearn.cluster import KMeans

    def fit(algorithm: str, count: int) -> tuple[float, Table]:
        model = KMeans(len(first), init=first, n_init=1, max_iter=count, tol=0, algorithm=algorithm)
        start = time.perf_counter()
        model.fit(points)
        return time.perf_counter() - start, model.cluster_centers_

    def time_with(algorithm: str) -> Timing:
        # The difference leaves out the checks, the copy and the last labelling.
        short = min(fit(algorithm, 1)[0] for _ in range(2))
        full, centres = fit(algorithm, iterations)
        return Timing((full - short) / (iterations - 1), centres, algorithm)

    return [time_with("lloyd"), time_with("elkan")]


def main() -> None:
    name, points, centres, iterations = sys.argv[1:]
    time_peer = {"jax": time_jax, "torch": time_torch, "sklearn": time_sklearn}[name]
    timings = time_peer(np.load(points), np.load(centres), int(iterations))
    best = min(timings, key=lambda timing: timing.seconds)
    result = {
        "seconds": best.seconds,
        "centres": best.centres.ravel().tolist(),
        "tried": {timing.method: timing.seconds for timing in timings},
        "version": sys.modules[name].__version__,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
