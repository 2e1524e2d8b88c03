"""Times scfree beside its peers, checks that their answers agree, and prints a Markdown table."""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

CLUSTERS = 125
WIDTH = 3
CPU_ROWS = 4_000_000
GPU_ROWS = 64_000_000
ITERATIONS = 10
# The points fill the unit cube, where ten iterations move a centre by about 0.05.
AGREEMENT = 2e-3

CPU = {"SCFREE_DEVICE": "cpu"}
GPU = {"SCFREE_DEVICE": "discrete", "SCFREE_CPU_THREADS": "0"}

Result = dict[str, Any]


class Row(NamedTuple):
    work: str
    ours: str
    against: str = ""
    outcome: str = ""


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds * 1e3:,.0f} ms"


def run_json(command: list[Any], variables: dict[str, str]) -> Result:
    words = [str(word) for word in command]
    print(*(f"{name}={value}" for name, value in variables.items()), *words, file=sys.stderr)
    # Some machines set these to work around old OpenBLAS builds, which slows current ones.
    slowing = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    kept = {name: value for name, value in os.environ.items() if name not in slowing}
    output = subprocess.run(words, env=kept | variables, stdout=subprocess.PIPE, check=True).stdout
    result: Result = json.loads(output)
    return result


def check_agreement(name: str, result: Result, reference: Result) -> None:
    gap = np.abs(np.subtract(result["centres"], reference["centres"])).max()
    if not gap <= AGREEMENT:
        sys.exit(f"{name} and the tuned kernel disagree: a centre differs by {gap}")


@dataclass
class Bench:
    programs: Path
    folder: Path

    def inputs(self, rows: int) -> list[Path]:
        """Files of uniform points and of the first centres, which are the first points."""
        points, centres = self.folder / f"points{rows}.npy", self.folder / "centres.npy"
        if not points.exists():
            random = np.random.default_rng(0)
            header = {"descr": "<f4", "fortran_order": False, "shape": (rows, WIDTH)}
            with points.open("wb") as file:
                np.lib.format.write_array_header_1_0(file, header)
                # In pieces, since a child's peak memory starts at this process's.
                for begin in range(0, rows, 100_000):
                    random.random((min(100_000, rows - begin), WIDTH), np.float32).tofile(file)
            np.save(centres, np.load(points, mmap_mode="r")[:CLUSTERS])
        return [points, centres]

    def kmeans(
        self, rows: int, kernel: str, variables: dict[str, str], warm_up: float = 0
    ) -> Result:
        program = self.programs / "bench_kmeans"
        return run_json([program, *self.inputs(rows), kernel, ITERATIONS, warm_up], variables)

    def against_peer(self, work: str, peer: str, rows: int, ours: Result) -> Iterator[Row]:
        if importlib.util.find_spec(peer) is None:
            yield Row(work, milliseconds(ours["seconds"]), f"{peer} is not installed")
            return
        script = Path(__file__).with_name("peers.py")
        theirs = run_json([sys.executable, script, peer, *self.inputs(rows), ITERATIONS], {})
        check_agreement(peer, theirs, ours)
        for method, seconds in sorted(theirs["tried"].items(), key=lambda tried: tried[1]):
            against = f"{peer} {theirs['version']} ({method}): {milliseconds(seconds)}"
            yield Row(
                work,
                milliseconds(ours["seconds"]),
                against,
                f"{seconds / ours['seconds']:.1f}× as fast",
            )

    def against_tuned(
        self, work: str, result: Result, tuned: Result, tuned_name: str = "tuned"
    ) -> Row:
        check_agreement(work, result, tuned)
        against = f"{tuned_name}: {milliseconds(tuned['seconds'])}"
        ratio = result["seconds"] / tuned["seconds"]
        return Row(work, milliseconds(result["seconds"]), against, f"{ratio:.2f}× the time")

    def cpu_kmeans(self) -> Iterator[Row]:
        tuned = self.kmeans(CPU_ROWS, "tuned", CPU)
        yield from self.against_peer("k-means, CPU", "sklearn", CPU_ROWS, tuned)
        one, two = (self.kmeans(CPU_ROWS, "tuned", CPU | {"SCFREE_CPU_THREADS": n}) for n in "12")
        check_agreement("one thread", one, tuned)
        yield Row(
            "k-means, 2 threads",
            milliseconds(two["seconds"]),
            f"1 thread: {milliseconds(one['seconds'])}",
            f"{one['seconds'] / two['seconds']:.2f}× as fast",
        )
        lanes = self.kmeans(CPU_ROWS, "lanes", CPU)
        yield self.against_tuned("k-means on lanes, CPU", lanes, tuned)

    def gpu_kmeans(self) -> Iterator[Row]:
        tuned = self.kmeans(GPU_ROWS, "tuned", GPU)
        for peer in ("jax", "torch"):
            yield from self.against_peer("k-means, GPU", peer, GPU_ROWS, tuned)
        lanes = self.kmeans(GPU_ROWS, "lanes", GPU)
        yield self.against_tuned("k-means on lanes, GPU", lanes, tuned)
        launch = self.kmeans(GPU_ROWS, "tuned", GPU | {"SCFREE_TRANSPORT": "launch"})
        yield self.against_tuned("k-means, GPU, `launch`", launch, tuned, "live")

        for rows in (GPU_ROWS, CPU_ROWS):
            on_gpu = tuned if rows == GPU_ROWS else self.kmeans(rows, "tuned", GPU)
            alone = {"GPU alone": on_gpu, "CPU alone": self.kmeans(rows, "tuned", CPU)}
            better = min(alone, key=lambda name: alone[name]["seconds"])
            both = self.kmeans(rows, "tuned", {"SCFREE_DEVICE": "auto"}, warm_up=3)
            work = f"k-means, `auto`, {rows // 10**6}M rows ({both['device_share']:.1%} on the GPU)"
            yield self.against_tuned(work, both, alone[better], better)

    def starpu_rate(self, cores: int) -> float:
        """The best of its cheapest policies, with and without a core for the submitting thread."""
        variables = {"STARPU_SILENT": "1", "STARPU_NOPENCL": "0", "STARPU_HOME": str(self.folder)}
        return max(
            float(
                run_json(
                    [self.programs / "bench_starpu"],
                    variables | {"STARPU_SCHED": policy, "STARPU_NCPU": str(workers)},
                )["tasks_per_second"]
            )
            for policy in ("lws", "eager")
            for workers in {cores, max(1, cores - 1)}
        )

    def dispatch(self, side: str, variables: dict[str, str]) -> Iterator[Row]:
        program = self.programs / "bench_dispatch"
        empty = run_json([program, "empty", side.lower()], variables)
        rate = empty["tasks_per_second"]
        row = Row(f"Empty tasks, {side}, {empty['slots']} slots", f"{rate / 1e6:.1f} M/s")
        if side == "GPU":
            yield row
        elif (self.programs / "bench_starpu").exists():
            theirs = self.starpu_rate(empty["slots"])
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

    def peak_bytes(self, rows: int, device: str) -> int:
        points = self.inputs(rows)[0]
        command: list[str | Path] = [self.programs / "scfree", "kmeans", points, "-k", "8"]
        command += ["--quiet", "--max-iterations", "3", "--labels", self.folder / "labels.npy"]
        with subprocess.Popen([*command, "--device", device], stdout=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"scfree kmeans --device {device} failed")
        return usage.ru_maxrss * 1024

    def memory(self, device: str) -> Iterator[Row]:
        self.peak_bytes(1000, device)  # Fills the program cache, since compilers take memory.
        fixed, peak = (self.peak_bytes(rows, device) for rows in (1000, GPU_ROWS))
        data = GPU_ROWS * WIDTH * 4
        yield Row(
            f"Peak host memory, `{device}`",
            f"{peak / 1e6:,.0f} MB",
            f"data: {data / 1e6:,.0f} MB; with 1,000 rows: {fixed / 1e6:,.0f} MB",
            f"{(peak - fixed - data) / GPU_ROWS:.1f} B a row more",
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench/run", description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the built programs' folder")
    parser.add_argument("--only", choices=["cpu", "gpu"], help="skip the other side")
    arguments = parser.parse_args()

    machine = run_json([arguments.programs / "scfree", "devices", "--json"], {})
    gpus = [device for device in machine["devices"] if device["type"] == "gpu"]
    cpu = machine["cpu"]
    names = [f"{cpu['name']} ({cpu['cores']} cores, {cpu['instruction_set']})"]
    names += [f"{gpu['name']} (driver {gpu['driver']})" for gpu in gpus] or ["no GPU"]

    rows = [Row("work", "scfree", "against", "outcome"), Row(*["---"] * 4)]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.programs, Path(folder))
        if gpus and arguments.only != "cpu":
            rows += [*bench.gpu_kmeans(), *bench.dispatch("GPU", GPU), *bench.memory("discrete")]
        if arguments.only != "gpu":
            rows += [*bench.cpu_kmeans(), *bench.dispatch("CPU", CPU), *bench.memory("cpu")]
    print(", ".join(names), end="\n\n")
    for row in rows:
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
