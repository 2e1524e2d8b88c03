"""Edge loops, molecular dynamics and PageRank, beside CUDA, cuSPARSE, OpenMP and LAMMPS."""

import importlib.util
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness import BOTH, CPU, GPU, Bench, Result, Row, run_json

FLUX_SIDE = 200


class Measure(NamedTuple):
    name: str
    unit: str = "Gedge/s"
    agreement: float = 1e-10

    def show(self, result: Result) -> str:
        return f"{result['rate']:,.{0 if result['rate'] >= 100 else 2}f} {self.unit}"

    def against(self, ours: Result, name: str, theirs: Result) -> Row:
        if not np.allclose(ours["answer"], theirs["answer"], rtol=self.agreement, atol=0):
            sys.exit(f"{name} gives {theirs['answer']} on {self.name}, not {ours['answer']}")
        outcome = f"{ours['rate'] / theirs['rate']:.2f}× as fast"
        return Row(self.name, self.show(ours), f"{name}: {self.show(theirs)}", outcome)

    def against_cuda(self, ours: Result, name: str, arguments: list[Any]) -> Iterator[Row]:
        if importlib.util.find_spec("cupy") is None:
            yield Row(self.name, self.show(ours), "cupy is not installed")
            return
        script = Path(__file__).with_name("peer_meshes.py")
        for method, theirs in run_json([sys.executable, script, *arguments], {}).items():
            yield self.against(ours, f"{name} ({method})", theirs)

    def with_the_cpu(self, command: list[Any], alone: Result) -> Row:
        return self.against(run_json(command, BOTH), "with the CPU; the GPU alone", alone)


def planning(name: str, result: Result) -> Row:
    return Row(f"planning, {name}", f"{result['planning']:.2f} s")


def gpu_flux(bench: Bench) -> Iterator[Row]:
    for numbering in ("lattice", "shuffled"):
        measure = Measure(f"Rusanov flux, {FLUX_SIDE}³ nodes, {numbering}")
        command = [bench.programs / "bench_flux", FLUX_SIDE, numbering]
        alone = run_json(command, GPU)
        yield from measure.against_cuda(alone, "CUDA atomics", ["flux", *command[1:]])
        yield measure.with_the_cpu(command, alone)


def cpu_flux(bench: Bench) -> Iterator[Row]:
    bound = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "spread"}
    for numbering in ("lattice", "shuffled"):
        ours = run_json([bench.programs / "bench_flux", FLUX_SIDE, numbering], CPU)
        theirs = run_json([bench.programs / "bench_openmp_flux", FLUX_SIDE, numbering], bound)
        measure = Measure(f"Rusanov flux, {FLUX_SIDE}³ nodes, {numbering}")
        yield measure.against(ours, "OpenMP atomics", theirs)
        yield planning(f"{FLUX_SIDE}³ nodes, {numbering}", ours)
    for side in (100, 126, 159):
        ours = run_json([bench.programs / "bench_flux", side, "shuffled"], CPU)
        yield planning(f"{side}³ nodes, shuffled", ours)


def gpu_pagerank(bench: Bench) -> Iterator[Row]:
    measure = Measure("PageRank, R-MAT scale 23")
    command = [bench.programs / "bench_pagerank", 23, bench.folder / "edges"]
    alone = run_json(command, GPU)
    yield from measure.against_cuda(alone, "cuSPARSE", ["pagerank", *command[1:]])
    yield measure.with_the_cpu(command, alone)
    yield planning("R-MAT scale 23", alone)


def melt(cells: int, precision: str) -> Measure:
    """Runs differ in their random velocities, so only their mean energies agree."""
    return Measure(f"melt, {4 * cells**3:,} atoms, {precision}", "M atom-steps/s", 5e-3)


def gpu_moldyn(bench: Bench) -> Iterator[Row]:
    for precision in ("f32", "f64"):
        command = [bench.programs / "bench_moldyn", precision, 100, 100]
        yield melt(100, precision).with_the_cpu(command, run_json(command, GPU))


def lammps(cores: int, cells: int, steps: int, options: list[str]) -> Result:
    script = Path(__file__).with_name("melt.lmp")
    command = ["mpirun", "-n", cores, "lmp", "-in", script, "-log", "none", *options]
    command += ["-var", "cells", cells, "-var", "steps", steps]
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    words = [str(word) for word in command]
    log = subprocess.check_output(words, env=os.environ | as_root, text=True)
    seconds = [float(time) for time in re.findall(r"^Loop time of (\S+)", log, re.MULTILINE)]
    return {
        "rate": 4 * cells**3 * steps / statistics.median(seconds[1:]) / 1e6,
        "answer": [float(energy) for energy in re.findall(r"^energy (\S+)", log, re.MULTILINE)],
    }


def cpu_moldyn(bench: Bench) -> Iterator[Row]:
    for cells, steps in ((20, 100), (40, 40)):
        measure = melt(cells, "f64")
        ours = run_json([bench.programs / "bench_moldyn", "f64", cells, steps], CPU)
        if shutil.which("lmp") is None:
            yield Row(measure.name, measure.show(ours), "LAMMPS is not installed")
            continue
        for style, options in (("lj/cut", []), ("lj/cut/opt", ["-suffix", "opt"])):
            theirs = lammps(bench.cores, cells, steps, options)
            yield measure.against(ours, f"LAMMPS ({style})", theirs)
