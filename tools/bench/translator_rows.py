"""Translated code, beside its source and beside an element function written by hand."""

from collections.abc import Iterator

from harness import CPU, GPU, Bench, Measure, Result, Row, run_json

# The original adds floats one by one, which loses digits.
STEP = Measure("translated k-means step", "M points/s", 5e-3)


def step(bench: Bench, form: str, variables: dict[str, str]) -> Result:
    return run_json([bench.programs / "bench_translated", 16_000_000, form], variables)


def cpu_translated(bench: Bench) -> Iterator[Row]:
    one_core = CPU | {"SCFREE_CPU_THREADS": "1"}
    ours = step(bench, "translated", one_core)
    yield STEP.against(ours, "the original, on one core too", step(bench, "original", {}))
    yield STEP.against(ours, "by hand", step(bench, "by-hand", one_core))


def gpu_translated(bench: Bench) -> Iterator[Row]:
    yield STEP.against(step(bench, "translated", GPU), "by hand", step(bench, "by-hand", GPU))
