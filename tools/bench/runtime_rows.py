"""The runtime: dispatch, memory, streaming, ranks, growth and policies."""

import importlib.util
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import (
    BOTH,
    CPU,
    GPU,
    Bench,
    Row,
    Work,
    against,
    check_agreement,
    milliseconds,
    run_json,
)
from solver_rows import EM, KMEANS, PCA, WIDE


def starpu_rate(bench: Bench, cores: int) -> float:
    """The best of its cheapest policies, with and without a core for the submitting thread."""
    variables = {"STARPU_SILENT": "1", "STARPU_NOPENCL": "0", "STARPU_HOME": str(bench.folder)}
    return max(
        float(
            run_json(
                [bench.programs / "bench_starpu"],
                variables | {"STARPU_SCHED": policy, "STARPU_NCPU": str(workers)},
            )["tasks_per_second"]
        )
        for policy in ("lws", "eager")
        for workers in {cores, max(1, cores - 1)}
    )


def dispatch(bench: Bench, side: str, variables: dict[str, str]) -> Iterator[Row]:
    program = bench.programs / "bench_dispatch"
    empty = run_json([program, "empty", side.lower()], variables)
    rate = empty["tasks_per_second"]
    row = Row(f"Empty tasks, {side}, {empty['slots']} slots", f"{rate / 1e6:.1f} M/s")
    if side == "GPU":
        yield row
    elif (bench.programs / "bench_starpu").exists():
        theirs = starpu_rate(bench, empty["slots"])
        against = f"StarPU: {theirs / 1e6:.2f} M/s"
        yield row._replace(against=against, outcome=f"{rate / theirs:.1f}× as fast")
    else:
        yield row._replace(against="StarPU is not installed")

    busy = run_json([program, "overhead", side.lower()], variables)
    yield Row(
        f"Tasks of {busy['task_seconds'] * 1e6:.0f} µs, {side}",
        milliseconds(busy["seconds"]),
        f"static loop: {milliseconds(busy['static_seconds'])}",
        f"{busy['seconds'] / busy['static_seconds'] - 1:+.1%}",
    )


def peak_bytes(bench: Bench, rows: int, device: str) -> int:
    points = bench.inputs(KMEANS._replace(rows=rows))[0]
    command: list[str | Path] = [bench.programs / "scfree", "kmeans", points, "-k", "8"]
    command += ["--quiet", "--max-iterations", "3", "--labels", bench.folder / "labels.npy"]
    with subprocess.Popen([*command, "--device", device], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"scfree kmeans --device {device} failed")
    return usage.ru_maxrss * 1024


def memory(bench: Bench, device: str) -> Iterator[Row]:
    peak_bytes(bench, 1000, device)  # Fills the program cache, since compilers take memory.
    fixed, peak = (peak_bytes(bench, rows, device) for rows in (1000, KMEANS.rows))
    data = KMEANS.rows * KMEANS.width * 4
    yield Row(
        f"Peak host memory, `{device}`",
        f"{peak / 1e6:,.0f} MB",
        f"data: {data / 1e6:,.0f} MB; with 1,000 rows: {fixed / 1e6:,.0f} MB",
        f"{(peak - fixed - data) / KMEANS.rows:.1f} B a row more",
    )


def gpu_dispatch(bench: Bench) -> Iterator[Row]:
    return dispatch(bench, "GPU", GPU)


def cpu_dispatch(bench: Bench) -> Iterator[Row]:
    return dispatch(bench, "CPU", CPU)


def streaming(bench: Bench) -> Iterator[Row]:
    """Nothing stays in host memory, and the device may hold a tenth of the file."""
    has_torch = importlib.util.find_spec("torch") is not None
    pinned = bench.peer("torch", "copy_rate", KMEANS)["rate"] if has_torch else None
    for name, work in (("k-means", KMEANS), ("wide k-means", WIDE)):
        cap = str(work.rows * work.width * 4 // 10)
        result = bench.time(work, GPU | {"SCFREE_HOST_MEMORY": "0", "SCFREE_DEVICE_MEMORY": cap})
        check_agreement("streaming", work, result, bench.time(work, GPU))
        rate = result["copied_a_row"] * work.rows / result["seconds"]
        yield Row(
            f"Streaming {name} from a cached file",
            f"{milliseconds(result['seconds'])}, copying {rate / 1e9:.1f} GB/s",
            f"pinned copy: {pinned / 1e9:.1f} GB/s" if pinned else "torch is not installed",
            f"{rate / pinned:.0%}" if pinned else "",
        )


def ranks(bench: Bench) -> Iterator[Row]:
    launcher = ("mpirun", "-n", str(bench.cores), "--use-hwthread-cpus", "--bind-to", "hwthread")
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    for name, work in (("k-means", KMEANS), ("PCA", PCA), ("EM", EM)):
        spread = bench.time(work, CPU | as_root, launcher=launcher)
        name = f"{name}, {bench.cores} ranks of one core"
        yield against(name, work, spread, "one rank", bench.time(work, CPU))


def growth(bench: Bench, side: str, variables: dict[str, str]) -> Iterator[Row]:
    for name, work in (("k-means", KMEANS), ("Wide k-means", WIDE), ("PCA", PCA), ("EM", EM)):
        large, small = (
            bench.time(one, variables)["seconds"]
            for one in (work, work._replace(rows=work.rows // 10))
        )
        yield Row(
            f"{name}, {side}, {work.rows // 10**6}M rows",
            milliseconds(large),
            f"a tenth of them: {milliseconds(small)}",
            f"{large / small:.1f}× the time",
        )


def gpu_growth(bench: Bench) -> Iterator[Row]:
    return growth(bench, "GPU", GPU)


def cpu_growth(bench: Bench) -> Iterator[Row]:
    return growth(bench, "CPU", CPU)


def policies(
    bench: Bench, name: str, work: Work, variables: dict[str, str], mode: str
) -> Iterator[Row]:
    """A row for each setting: undisturbed, with a core taken midway, and against the best."""
    results = run_json([bench.programs / "bench_policies", *bench.inputs(work), mode], variables)
    sides = {"CPU": "cpu_idle"} | ({} if variables == CPU else {"GPU": "device_idle"})
    others = [pair for setting, pair in results.items() if setting != "adaptive"]
    best = [min(pair[case]["seconds"] for pair in others) for case in (0, 1)]
    for setting, pair in results.items():
        cells = [
            f"{milliseconds(one['seconds'])}; idle: "
            + ", ".join(f"{side} {one[key]:.0%}" for side, key in sides.items())
            for one in pair
        ]
        gaps = ", ".join(f"{one['seconds'] / best[i] - 1:+.0%}" for i, one in enumerate(pair))
        yield Row(f"{name}: {setting}", cells[0], f"a core taken: {cells[1]}", gaps)


def gpu_policies(bench: Bench) -> Iterator[Row]:
    work = KMEANS._replace(rows=KMEANS.rows // 2)
    yield from policies(bench, "CPU and GPU, resident", work, BOTH, "resident")
    yield from policies(bench, "CPU and GPU, from the host", work, BOTH, "host")


def cpu_policies(bench: Bench) -> Iterator[Row]:
    return policies(bench, "CPU", KMEANS._replace(rows=2_000_000 * bench.cores), CPU, "resident")
