"""The CUDA peers of bench_flux and bench_pagerank.

Usage: peer_meshes.py flux SIDE lattice|shuffled, or peer_meshes.py pagerank SCALE EDGE_FILE

Prints one JSON object with the rate of each method, in billions of edges a second.
"""

import itertools
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cupy
import cupyx.scipy.sparse
import numpy as np

Result = dict[str, Any]


def rate(edges: int, run: Callable[[], Any]) -> float:
    loops = 10
    seconds = []
    for _ in range(5):
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        for _ in range(loops):
            run()
        cupy.cuda.Device().synchronize()
        seconds.append(time.perf_counter() - start)
    return edges * loops / statistics.median(seconds) / 1e9


class Lattice:
    """What flux_work.hpp makes, with the edges direction by direction."""

    def __init__(self, side: int, shuffled: bool) -> None:
        sites = cupy.arange(side**3)
        numbers = cupy.random.permutation(side**3) if shuffled else sites
        at = cupy.stack([sites % side, sites // side % side, sites // side**2], axis=1)
        wave = (sites * 7919 % 1009) / 1009
        self.state = cupy.empty((side**3, 5))
        columns = [1 + wave / 4, 0.5 - wave / 2, wave / 4, 0 * wave + 0.1, 2.5 + wave]
        self.state[numbers] = cupy.stack(columns, axis=1)
        self.sampled_node = int(numbers[side // 2 * (side * side + side + 1)])

        steps = cupy.array([[way & 1, way >> 1 & 1, way >> 2] for way in range(1, 8)])
        way, self.site = cupy.nonzero((at + steps[:, None]).max(axis=2) < side)
        other = self.site + (steps * cupy.array([1, side, side**2])).sum(axis=1)[way]
        self.ends = cupy.stack([numbers[self.site], numbers[other]], axis=1).astype(np.int32)
        self.normals = steps[way] + wave[self.site, None] / 8


def flux_kernel(lattice: Lattice, order: Any, by_column: bool, block: int) -> Result:
    nodes, edges = len(lattice.state), len(lattice.ends)
    node = f"((k) * {nodes}L + (node))" if by_column else "((node) * 5 + (k))"
    source = f"#define EDGES {edges}L\n#define EDGE(edge, k) ((k) * EDGES + (edge))\n"
    source += f"#define NODE(node, k) {node}\n"
    source += Path(__file__).with_name("peer_flux.cu").read_text()
    kernel = cupy.RawKernel(source, "add_fluxes")
    state = lattice.state.T.copy("C") if by_column else lattice.state
    residual = cupy.zeros_like(state)
    arrays = (lattice.ends[order], state, lattice.normals[order].T.copy("C"), residual)

    def run() -> None:
        kernel((-(-edges // block),), (block,), arrays)

    run()
    answer = (residual.T if by_column else residual)[lattice.sampled_node].tolist()
    return {"rate": rate(edges, run), "answer": answer}


def flux(side: str, numbering: str) -> Iterator[tuple[str, Result]]:
    lattice = Lattice(int(side), numbering == "shuffled")
    orders = {
        "by direction": cupy.arange(len(lattice.ends)),
        "by site": cupy.argsort(lattice.site),
        "by direction in runs of 256 sites": cupy.argsort(lattice.site // 256),
        "by first node": cupy.argsort(lattice.ends[:, 0]),
    }
    tried = {
        f"edges {name}, nodes {'by column' if by_column else 'by row'}, {block} threads": (
            flux_kernel(lattice, orders[name], by_column, block)
        )
        for name, by_column, block in itertools.product(orders, (False, True), (128, 256))
    }
    yield max(tried.items(), key=lambda one: float(one[1]["rate"]))


def pagerank(scale: str, edge_file: str) -> Iterator[tuple[str, Result]]:
    """Times the product alone. The answer is the greatest rank after as many iterations as ours."""
    count = 2 ** int(scale)
    source, target = cupy.asarray(np.fromfile(edge_file, np.int32).reshape(-1, 2).T.copy())
    out_degree = cupy.bincount(source, minlength=count)
    links = cupyx.scipy.sparse.csr_matrix(
        (1 / out_degree[source], (target, source)), (count, count)
    )
    ranks = cupy.full(count, 1 / count)
    for _ in range(60):
        ranks = 0.85 * (links @ ranks) + (0.15 + 0.85 * ranks[out_degree == 0].sum()) / count
    yield "SpMV", {"rate": rate(len(source), lambda: links @ ranks), "answer": [float(ranks.max())]}


if __name__ == "__main__":
    peers: dict[str, Callable[..., Iterator[tuple[str, Result]]]] = {
        "flux": flux,
        "pagerank": pagerank,
    }
    print(json.dumps(dict(peers[sys.argv[1]](*sys.argv[2:]))))
