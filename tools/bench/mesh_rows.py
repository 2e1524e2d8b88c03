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
from typing import Any

from harness import CPU, GPU, Bench, Measure, Result, Row, run_json

FLUX_SIDE = 200


def against_cuda(measure: Measure, ours: Result, name: str, arguments: list[Any]) -> Iterator[Row]:
    if importlib.util.find_spec("cupy") is None:
        yield Row(measure.name, measure.show(ours), "cupy is not installed")
        return
    script = Path(__file__).with_name("peer_meshes.py")
    for method, theirs in run_json([sys.executable, script, *arguments], {}).items():
        yield measure.against(ours, f"{name} ({method})", theirs)


def planning(name: str, result: Result) -> Row:
    return Row(f"planning, {name}", f"{result['planning']:.2f} s")


def gpu_flux(bench: Bench) -> Iterator[Row]:
    for numbering in ("lattice", "shuffled"):
        measure = Measure(f"Rusanov flux, {FLUX_SIDE}³ nodes, {numbering}")
        command = [bench.programs / "bench_flux", FLUX_SIDE, numbering]
        alone = run_json(command, GPU)
        yield from against_cuda(measure, alone, "CUDA atomics", ["flux", *command[1:]])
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
    yield from against_cuda(measure, alone, "cuSPARSE", ["pagerank", *command[1:]])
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
