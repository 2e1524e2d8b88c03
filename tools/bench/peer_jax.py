"""k-means in JAX."""

import sys
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from peer_timing import Table, Timing, iterate


def kmeans(points: Table, first: Table, iterations: int) -> list[Timing]:
    if jax.default_backend() != "gpu":
        sys.exit("JAX finds no GPU")
    clusters, width = first.shape

    def by_differences(x: Any, c: Any) -> Any:
        return jnp.argmin(sum((x[:, j, None] - c[:, j]) ** 2 for j in range(width)), axis=1)

    def by_product(x: Any, c: Any, precision: str = "highest") -> Any:
        return jnp.argmin((c * c).sum(1) - 2 * jnp.matmul(x, c.T, precision=precision), axis=1)

    def by_split_product(x: Any, c: Any) -> Any:
        return by_product(x, c, "TF32_TF32_F32_X3")

    def by_scatter(rows: Any, labels: Any) -> Any:
        return jax.ops.segment_sum(rows, labels, clusters)

    def by_spread_scatter(rows: Any, labels: Any) -> Any:
        copies = 3072 // width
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
    fastest = by_differences if width <= 16 else by_split_product
    return [
        time_with(by_product, by_scatter),
        time_with(by_product, by_spread_scatter),
        time_with(fastest, by_spread_scatter),
    ]
