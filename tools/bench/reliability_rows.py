"""What reproducible mode and checkpoints cost each command."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from harness import CPU, GPU, Bench, Result, Row, milliseconds, run_json


class Command(NamedTuple):
    name: str
    flags: str
    on_cpu: str
    on_gpu: str

    def sized_for(self, variables: dict[str, str]) -> list[str]:
        size = self.on_cpu if variables == CPU else self.on_gpu
        return f"{self.flags} --generate {size} --json --quiet".split()


KMEANS = "kmeans --init random --tolerance 0"
COMMANDS = [
    Command("k-means", f"{KMEANS} -k 125 --max-iterations 20", "4000000x3", "64000000x3"),
    Command("wide k-means", f"{KMEANS} -k 256 --max-iterations 10", "400000x64", "4000000x64"),
    Command("PCA", "pca", "4000000x64", "8000000x64"),
    Command("EM", "em -k 16 --tolerance 0 --max-iterations 50", "500000x8", "8000000x8"),
    Command("Jacobi", "jacobi", "4096 --steps 400", "8192 --steps 10000"),
    Command("heat", "heat3d", "256 --steps 200", "512 --steps 2000"),
    Command("Hotspot", "hotspot", "1024 --steps 3000", "1024 --steps 20000"),
    Command("Sobel", "sobel", "8192", "8192"),
    Command("Euler", "euler", "512 --max-iterations 40", "2048 --max-iterations 200"),
    Command("melt", "moldyn", "20 --steps 200", "64 --steps 400"),
    Command("PageRank", "pagerank", "524288 --iterations 100", "2097152 --iterations 1000"),
]


def solving_seconds(result: Result) -> float:
    whole = result["run"]["seconds"]["compute"]
    return float(result.get("phase_seconds", {}).get("solve", whole))


def best_times(
    bench: Bench, command: Command, variables: dict[str, str], *variants: list[str]
) -> list[float]:
    """The variants run forth and back, since a run's page faults depend on the run before it."""
    words = [bench.programs / "scfree", *command.sized_for(variables)]
    forth = list(range(len(variants)))
    best = [math.inf] * len(variants)
    for turn in 2 * (forth + forth[::-1]):
        best[turn] = min(best[turn], solving_seconds(run_json(words + variants[turn], variables)))
    return best


def cost(work: str, seconds: float, other_name: str, other: float) -> Row:
    against = f"{other_name}: {milliseconds(other)}"
    return Row(work, milliseconds(seconds), against, f"{seconds / other:.2f}× the time")


def cpu_reliability(bench: Bench) -> Iterator[Row]:
    for command in COMMANDS:
        normal, exact = best_times(bench, command, CPU, [], ["--reproducible"])
        yield cost(f"{command.name}, CPU, reproducible", exact, "normal", normal)


def gpu_reliability(bench: Bench) -> Iterator[Row]:
    variants: list[list[str]] = [[], ["--reproducible"], ["--checkpoint-seconds", "inf"]]
    for command in COMMANDS:
        normal, exact, unsaved = best_times(bench, command, GPU, *variants)
        yield cost(f"{command.name}, GPU, reproducible", exact, "normal", normal)
        yield cost(f"{command.name}, GPU", normal, "no checkpoints", unsaved)
