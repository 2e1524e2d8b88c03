"""Jacobi and the heat equation, beside CUDA, OpenMP and Devito."""

import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import BOTH, CPU, GPU, Bench, Result, Row, run_json


class Sweep(NamedTuple):
    stencil: str
    precision: str
    side: int
    steps: int

    @property
    def name(self) -> str:
        return (
            f"{self.stencil} {self.side}{'²' if self.stencil == 'jacobi' else '³'} {self.precision}"
        )

    @property
    def grid_bytes(self) -> int:
        return (
            int(self.side ** (2 if self.stencil == "jacobi" else 3)) * int(self.precision[1:]) // 8
        )


def sweeps(steps: int) -> Iterator[Sweep]:
    for stencil, side in (("jacobi", 16384), ("heat", 512)):
        for precision in ("f32", "f64"):
            yield Sweep(stencil, precision, side, steps)


def rate(result: Result) -> str:
    return f"{result['rate']:,.{0 if result['rate'] >= 100 else 1}f} Gcell/s"


def against(sweep: Sweep, ours: Result, name: str, theirs: Result) -> Row:
    gap = np.abs(np.subtract(ours["answer"], theirs["answer"])).max()
    if not gap <= 1e-5:
        sys.exit(f"{name} disagrees on {sweep.name}, by {gap}")
    outcome = f"{ours['rate'] / theirs['rate']:.2f}× as fast"
    return Row(sweep.name, rate(ours), f"{name}: {rate(theirs)}", outcome)


def against_peer(sweep: Sweep, ours: Result, peer: str, module: str) -> Iterator[Row]:
    if importlib.util.find_spec(module) is None:
        yield Row(sweep.name, rate(ours), f"{module} is not installed")
        return
    script = Path(__file__).with_name("peer_grids.py")
    for method, theirs in run_json([sys.executable, script, peer, *sweep], {}).items():
        yield against(sweep, ours, f"{peer} ({method})", theirs)


def gpu_stencils(bench: Bench) -> Iterator[Row]:
    for sweep in sweeps(240):
        alone = run_json([bench.programs / "bench_stencil", *sweep], GPU)
        yield from against_peer(sweep, alone, "cuda", "cupy")
        both = run_json([bench.programs / "bench_stencil", *sweep], BOTH)
        yield against(sweep, both, "with the CPU; the GPU alone", alone)


def cpu_stencils(bench: Bench) -> Iterator[Row]:
    for sweep in sweeps(48):
        ours = run_json([bench.programs / "bench_stencil", *sweep], CPU)
        bound = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "spread"}
        yield against(
            sweep, ours, "OpenMP", run_json([bench.programs / "bench_openmp", *sweep], bound)
        )
        yield from against_peer(sweep, ours, "devito", "devito")
        copies = f"{ours['peak_bytes'] / sweep.grid_bytes:.2f} copies"
        yield Row(f"{sweep.name}, peak memory", f"{ours['peak_bytes'] >> 20:,} MiB", "", copies)
