"""Families of ordinary loops. Each draws its cases from a seed, so that none can be tuned to."""

import math
import random
import statistics
import sys
from collections.abc import Iterator
from typing import NamedTuple

from harness import CPU, Bench, Row, milliseconds, run_json

MAPS = ("triad", "threshold", "sigmoid", "length")
SCALAR = ("sum", "dot", "extremes", "moments", "count")
KEYED = ("histogram", "by-key")
WIDE = ("row-norms", "column-sums", "logistic")


class Draw(NamedTuple):
    """The arguments of bench_loops and its peers."""

    loop: str
    precision: str
    rows: int
    columns: int
    key_count: int
    distribution: str

    def __str__(self) -> str:
        width = f" × {self.columns:,}" if self.loop in WIDE else ""
        keys = f", {self.key_count:,} {self.distribution} keys" if self.loop in KEYED else ""
        return f"{self.loop}, {self.rows:,}{width} {self.precision}{keys}"


def log_uniform(chance: random.Random, least: float, most: float) -> int:
    return round(math.exp(chance.uniform(math.log(least), math.log(most))))


class Family(NamedTuple):
    loops: tuple[str, ...]
    least_values: float = 1e5
    most_values: float = 1e8

    def draws(self, seed: int, count: int = 16) -> Iterator[Draw]:
        """The loops take turns, and everything else is by chance."""
        chance = random.Random(f"{seed} {self}")
        for number in range(count):
            loop = self.loops[number % len(self.loops)]
            values = log_uniform(chance, self.least_values, self.most_values)
            columns = log_uniform(chance, 2, min(2000, values)) if loop in WIDE else 1
            yield Draw(
                loop,
                chance.choice(("f32", "f64")),
                values // columns,
                columns,
                log_uniform(chance, 2, values) if loop in KEYED else 1,
                chance.choice(("uniform", "sorted", "skewed")),
            )


FAMILIES = {
    "maps": Family(MAPS),
    "scalar-reductions": Family(SCALAR),
    "keyed-reductions": Family(KEYED),
    "wide-rows": Family(WIDE),
    "small-loops": Family(MAPS + SCALAR + KEYED + WIDE, 1e2, 1e5),
}


def against_openmp(bench: Bench, name: str) -> Iterator[Row]:
    """A row for each draw, and then one for the family."""
    leads = []
    for draw in FAMILIES[name].draws(bench.seed):
        ours = run_json([bench.programs / "bench_loops", *draw], CPU)
        bound = {"OMP_NUM_THREADS": str(bench.cores), "OMP_PROC_BIND": "spread"}
        theirs = run_json([bench.programs / "bench_openmp_loops", *draw], bound)
        agreement = 1e-4 if draw.precision == "f32" else 1e-9
        if not math.isclose(ours["answer"][0], theirs["answer"][0], rel_tol=agreement):
            sys.exit(f"OpenMP gives {theirs['answer']} on {draw}, not {ours['answer']}")
        leads.append(theirs["seconds"] / ours["seconds"])
        peer = f"OpenMP: {milliseconds(theirs['seconds'])}"
        yield Row(str(draw), milliseconds(ours["seconds"]), peer, f"{leads[-1]:.2f}× as fast")
    summary = f"geometric mean {statistics.geometric_mean(leads):.2f}×, worst {min(leads):.2f}×"
    yield Row(f"**{name}**, seed {bench.seed}", "", "OpenMP", summary)
