"""peer_grids.py cuda|devito jacobi|heat f32|f64 SIDE STEPS: a peer of bench_stencil.

Prints one JSON object with the best rate of each method, in billions of cells a second.
"""

import itertools
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Result = dict[str, Any]


class Work(NamedTuple):
    dimensions: int
    real: Any
    side: int
    steps: int

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.side,) * self.dimensions

    def first_values(self, arrays: Any) -> Any:
        cells = arrays.arange(self.side**self.dimensions, dtype=np.int64)
        return ((cells * 7919 % 1009).astype(self.real) / self.real(1009)).reshape(self.shape)

    def measure(self, run: Callable[[], Any]) -> Result:
        """`run` does the steps, and returns the grid."""
        corner = (3, 2)[-self.dimensions + 1 :]
        answer = run()[corner][1:5].tolist()
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            run()
            seconds.append(time.perf_counter() - start)
        cells = self.side**self.dimensions * self.steps
        return {"rate": cells / statistics.median(seconds) / 1e9, "answer": answer}


def cuda_kernel(work: Work, width: int, layers: int, block: tuple[int, int]) -> Result:
    import cupy

    real = "float" if work.real == np.float32 else "double"
    names = {"REAL": real, "N": work.side, "DIMENSIONS": work.dimensions}
    names |= {"WIDTH": width, "RUN": layers}
    options = ("-std=c++17", *(f"-D{name}={value}" for name, value in names.items()))
    source = Path(__file__).with_name("peer_stencils.cu").read_text()
    kernel = cupy.RawKernel(source, "step", options)
    across = -(-work.side // (width * block[0]))
    runs = -(-work.side // layers)
    flat = work.dimensions == 2
    grid = (across, -(-runs // block[1])) if flat else (across, -(-work.side // block[1]), runs)
    copies = [work.first_values(cupy), work.first_values(cupy)]

    def run() -> Any:
        for _ in range(work.steps):
            kernel(grid, block, tuple(copies))
            copies.reverse()
        cupy.cuda.Device().synchronize()
        return copies[0]

    return work.measure(run)


def cuda(work: Work) -> Iterator[tuple[str, Result]]:
    vector = 16 // np.dtype(work.real).itemsize
    methods = {
        "a cell a thread": (1, [1]),
        "streaming": (1, [8, 32]),
        "streaming vectors": (vector, [1, 4, 16]),
    }
    for name, (width, runs) in methods.items():
        tried = itertools.product(runs, [(32, 8), (128, 2)])
        results = [cuda_kernel(work, width, layers, block) for layers, block in tried]
        yield name, max(results, key=lambda result: float(result["rate"]))


def devito(work: Work) -> Iterator[tuple[str, Result]]:
    import devito

    devito.configuration["language"] = "openmp"
    devito.configuration["log-level"] = "WARNING"
    devito.configuration["autotuning"] = "aggressive"
    grid = devito.Grid(shape=work.shape, dtype=work.real)
    u = devito.TimeFunction(name="u", grid=grid, space_order=2)
    u.data[:] = work.first_values(np)
    around = sum(
        u.subs(axis, axis + way * axis.spacing) for axis in grid.dimensions for way in (-1, 1)
    )
    new = around / 4 if work.dimensions == 2 else u + 0.1 * (around - 6 * u)
    operator = devito.Operator(devito.Eq(u.forward, new, subdomain=grid.interior))
    # Tuning is not timed: later runs get the block sizes that it has found.
    tuned = operator.arguments(time_M=work.steps - 1)
    blocks = {
        name: size for name, size in tuned.items() if name.endswith("_size") and "_blk" in name
    }
    u.data[:] = work.first_values(np)

    def run() -> Any:
        operator.apply(time_M=work.steps - 1, autotune="off", **blocks)
        return u.data[work.steps % 2]

    yield devito.__version__, work.measure(run)


def main() -> None:
    peer, stencil, precision, side, steps = sys.argv[1:]
    real = np.float32 if precision == "f32" else np.float64
    work = Work(2 if stencil == "jacobi" else 3, real, int(side), int(steps))
    print(json.dumps(dict({"cuda": cuda, "devito": devito}[peer](work))))


if __name__ == "__main__":
    main()
