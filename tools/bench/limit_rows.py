"""The hardware's own limits, of which the other rows reach a share."""

import importlib.util
from collections.abc import Iterator

from harness import Bench, Row, run_json
from solver_rows import KMEANS


def cpu_limits(bench: Bench) -> Iterator[Row]:
    bound = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "spread"}
    limits = run_json([bench.programs / "bench_limits"], bound)
    yield Row("the CPU's memory, read", f"{limits['bytes'] / 1e9:.1f} GB/s")
    yield Row("the CPU's multiply-adds, f32", f"{limits['operations'] / 1e9:,.0f} GFLOP/s")


def gpu_limits(bench: Bench) -> Iterator[Row]:
    if importlib.util.find_spec("torch") is None:
        yield Row("the GPU's memory", "torch is not installed")
        return
    rate = bench.peer("torch", "memory_rate", KMEANS)["rate"]
    yield Row("the GPU's memory, read and written", f"{rate / 1e9:,.0f} GB/s")
