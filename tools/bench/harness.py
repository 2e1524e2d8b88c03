"""What the comparisons share: their data, and running programs and peers on it."""

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

CPU = {"SCFREE_DEVICE": "cpu"}
GPU = {"SCFREE_DEVICE": "discrete", "SCFREE_CPU_THREADS": "0"}
BOTH = {"SCFREE_DEVICE": "discrete"}

Result = dict[str, Any]


class Row(NamedTuple):
    work: str
    ours: str
    against: str = ""
    outcome: str = ""


class Work(NamedTuple):
    """A solver and its f32 data: uniform in the unit cube, or for EM in overlapping blobs."""

    solver: str
    rows: int
    width: int
    clusters: int = 1
    iterations: int = 10

    @property
    def agreement(self) -> float:
        """Well below what the iterations move, and how far the eigenvalues lie apart."""
        return {"kmeans": 2e-3, "pca": 1e-5, "em": 1e-2}[self.solver]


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


def check_agreement(name: str, work: Work, result: Result, reference: Result) -> None:
    gap = np.abs(np.subtract(result["answer"], reference["answer"])).max()
    if not gap <= work.agreement:
        sys.exit(f"{name} disagrees with the tuned kernel, by {gap}")


def against(name: str, work: Work, result: Result, other_name: str, other: Result) -> Row:
    check_agreement(name, work, result, other)
    return Row(
        name,
        milliseconds(result["seconds"]),
        f"{other_name}: {milliseconds(other['seconds'])}",
        f"{other['seconds'] / result['seconds']:.2f}× as fast",
    )


class Measure(NamedTuple):
    """Work whose programs print a `rate` and an `answer`."""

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

    def with_the_cpu(self, command: list[Any], alone: Result) -> Row:
        return self.against(run_json(command, BOTH), "with the CPU; the GPU alone", alone)


@dataclass
class Bench:
    programs: Path
    folder: Path
    cores: int
    seed: int
    known: dict[str, Result] = field(default_factory=dict)

    def inputs(self, work: Work) -> list[Path]:
        """Files of the points and of the first centres, which are the first points."""
        blobs = work.solver == "em"
        points = self.folder / f"{'blobs' if blobs else 'cube'}{work.rows}x{work.width}.npy"
        if not points.exists():
            random = np.random.default_rng(0)
            middles = 2 * random.standard_normal((work.clusters, work.width), np.float32)
            header = {"descr": "<f4", "fortran_order": False, "shape": (work.rows, work.width)}
            with points.open("wb") as file:
                np.lib.format.write_array_header_1_0(file, header)
                # In pieces, since a child's peak memory starts at this process's.
                for begin in range(0, work.rows, 20_000):
                    shape = (min(20_000, work.rows - begin), work.width)
                    if blobs:
                        chosen = middles[random.integers(work.clusters, size=shape[0])]
                        (chosen + random.standard_normal(shape, np.float32)).tofile(file)
                    else:
                        random.random(shape, np.float32).tofile(file)
        centres = self.folder / "centres.npy"
        np.save(centres, np.load(points, mmap_mode="r")[: work.clusters])
        return [points, centres]

    def time(
        self,
        work: Work,
        variables: dict[str, str],
        mode: str = "",
        warm_up: float = 0,
        launcher: tuple[str, ...] = (),
    ) -> Result:
        """`mode` is `lanes` for k-means as an element function, or `host` for PCA from there."""
        key = repr((work, variables, mode, warm_up, launcher))
        if key not in self.known:
            points, centres = self.inputs(work)
            arguments: dict[str, list[Any]] = {
                "kmeans": [centres, mode or "tuned", work.iterations, warm_up],
                "pca": [mode or "resident"],
                "em": [centres, work.iterations],
            }
            program = self.programs / f"bench_{work.solver}"
            command = [*launcher, program, points, *arguments[work.solver]]
            self.known[key] = run_json(command, variables)
        return self.known[key]

    def peer(self, peer: str, job: str, work: Work) -> Result:
        script = Path(__file__).with_name("peers.py")
        return run_json(
            [sys.executable, script, peer, job, *self.inputs(work), work.iterations], {}
        )

    def against_peer(
        self, name: str, work: Work, ours: Result, peer: str, job: str = ""
    ) -> Iterator[Row]:
        if importlib.util.find_spec(peer) is None:
            yield Row(name, milliseconds(ours["seconds"]), f"{peer} is not installed")
            return
        theirs = self.peer(peer, job or work.solver, work)
        for method, result in sorted(theirs["tried"].items(), key=lambda one: one[1]["seconds"]):
            yield against(name, work, ours, f"{peer} {theirs['version']} ({method})", result)
