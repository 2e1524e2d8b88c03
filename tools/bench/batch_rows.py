"""Batched tasks: empty ones, tensor transforms beside cuBLAS and OpenBLAS, and scfree coulomb."""

import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import BOTH, CPU, GPU, Bench, Measure, Result, Row, run_json

THRESHOLD = 1e-8


def transform(dimensions: int, edge: int) -> Measure:
    return Measure(f"transform, d = {dimensions}, edge {edge}", "GFLOP/s", 1e-9)


def gpu_tensors(bench: Bench) -> Iterator[Row]:
    for shape in ((3, 10), (3, 20), (3, 28), (4, 14)):
        measure = transform(*shape)
        ours = run_json([bench.programs / "bench_tensor", *shape, 4000], GPU)
        if importlib.util.find_spec("torch") is None:
            yield Row(measure.name, measure.show(ours), "torch is not installed")
            continue
        script = Path(__file__).with_name("peer_tensors.py")
        for method, theirs in run_json([sys.executable, script, *shape], {}).items():
            yield measure.against(ours, f"cuBLAS ({method})", theirs)


def cpu_tensors(bench: Bench) -> Iterator[Row]:
    bound = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "spread"}
    # OpenBLAS takes a processor that is newer than itself for a very old one.
    cpu = run_json([bench.programs / "scfree", "devices", "--json"], {})["cpu"]
    core = {"avx512": "SkylakeX", "avx2": "Haswell"}.get(cpu["instruction_set"])
    settings = [bound, bound | {"OPENBLAS_CORETYPE": core}] if core else [bound]
    for shape in ((3, 10), (3, 20)):
        ours = run_json([bench.programs / "bench_tensor", *shape, 16 * bench.cores], CPU)
        command = [bench.programs / "bench_openblas_tensor", *shape]
        theirs = max(
            (run_json(command, one) for one in settings), key=lambda run: float(run["rate"])
        )
        yield transform(*shape).against(ours, "OpenBLAS", theirs)


def empty_tasks(bench: Bench, workers: str, variables: dict[str, str]) -> Iterator[Row]:
    result = run_json([bench.programs / "bench_batch", 1_000_000], variables)
    yield Row(f"empty batched tasks, {workers}", f"{result['rate']:.1f} M/s")


def coulomb(bench: Bench, variables: dict[str, str], *flags: str) -> Result:
    """The median of three runs, after one if there are kernels to build."""
    command = [bench.programs / "scfree", "coulomb", "--generate", 12, "--threshold", THRESHOLD]
    command += ["--json", "--quiet", *flags]
    runs = [run_json(command, variables) for _ in range(3 if variables == CPU else 4)][-3:]
    return sorted(runs, key=lambda result: float(result["run"]["seconds"]["compute"]))[1]


def coulomb_row(name: str, ours: Result, other_name: str, other: Result) -> Row:
    if not abs(ours["energy"] - other["energy"]) <= 10 * THRESHOLD:
        sys.exit(f"{name} gives the energy {ours['energy']}, not {other['energy']}")
    own, theirs = (result["run"]["seconds"] for result in (ours, other))
    return Row(
        f"coulomb, {name}",
        f"{own['compute']:.2f} s; {own['total']:.2f} s in all",
        f"{other_name}: {theirs['compute']:.2f} s; {theirs['total']:.2f} s in all",
        f"{theirs['compute'] / own['compute']:.2f}× as fast; {theirs['total'] / own['total']:.2f}×",
    )


def cpu_coulomb(bench: Bench) -> Iterator[Row]:
    whole = coulomb(bench, CPU, "--no-rank-reduction")
    yield coulomb_row("CPU", coulomb(bench, CPU), "no rank reduction", whole)


def gpu_coulomb(bench: Bench) -> Iterator[Row]:
    for name, flags in (("", ()), (", no rank reduction", ("--no-rank-reduction",))):
        both, cpu = coulomb(bench, BOTH, *flags), coulomb(bench, CPU, *flags)
        yield coulomb_row(f"CPU and GPU{name}", both, "CPU", cpu)
