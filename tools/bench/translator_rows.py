"""Translated code, beside its source and beside an element function written by hand."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import CPU, GPU, Bench, Measure, Result, Row, run_json

# The original adds floats one by one, which loses digits.
STEP = Measure("translated k-means step", "M points/s", 5e-3)


ROOT = Path(__file__).parent.parent.parent
FUNCTIONS = ROOT / "tests/translate/matlab/functions"


def step(bench: Bench, form: str, variables: dict[str, str]) -> Result:
    return run_json([bench.programs / "bench_translated", 16_000_000, form], variables)


def cpu_translated(bench: Bench) -> Iterator[Row]:
    one_core = CPU | {"SCFREE_CPU_THREADS": "1"}
    ours = step(bench, "translated", one_core)
    yield STEP.against(ours, "the original, on one core too", step(bench, "original", {}))
    yield STEP.against(ours, "by hand", step(bench, "by-hand", one_core))


def gpu_translated(bench: Bench) -> Iterator[Row]:
    yield STEP.against(step(bench, "translated", GPU), "by hand", step(bench, "by-hand", GPU))


def build_mex(bench: Bench, name: str) -> None:
    source = bench.folder / f"mex_{name}.cpp"
    library = bench.programs.resolve().parent / "runtime"
    translator = bench.programs / "scfree-translate"
    subprocess.run([translator, FUNCTIONS / f"{name}.m", "-o", source], check=True)
    flags = [f"-I{ROOT / 'include'}", f"-L{library}", f"-Wl,-rpath,{library}", "-lscfree"]
    variables = os.environ | {"CXXFLAGS": "-std=c++20 -O2 -Wno-psabi"}
    build = ["mkoctfile", "--mex", source.name, *flags]
    subprocess.run(build, check=True, cwd=bench.folder, env=variables)


def in_octave(bench: Bench, name: str, width: int, clusters: int, rounds: int) -> Result:
    paths = ":".join(str(path) for path in (bench.folder, FUNCTIONS, Path(__file__).parent))
    call = f"time_function('{name}', {width}, {clusters}, {rounds})"
    return run_json(["octave-cli", "--norc", "--quiet", "--path", paths, "--eval", call], CPU)


def cpu_mex(bench: Bench) -> Iterator[Row]:
    for name, sizes in (("kmeans_vectorized", (8, 64, 10)), ("em_full", (8, 16, 3))):
        build_mex(bench, name)
        ours, theirs = (in_octave(bench, one, *sizes) for one in (f"mex_{name}", name))
        yield Measure(f"{name}.m", "M rows/s", 1e-8).against(ours, "Octave", theirs)
        memory = [f"{result['extra_bytes'] / 1e6:,.0f} MB" for result in (ours, theirs)]
        yield Row(f"{name}.m, extra memory", memory[0], f"Octave: {memory[1]}")
