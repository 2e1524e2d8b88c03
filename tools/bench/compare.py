"""Times scfree beside its peers, checks that their answers agree, and prints a Markdown table."""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import batch_rows
import families
import limit_rows
import mesh_rows
import portable_rows
import reliability_rows
import runtime_rows
import solver_rows
import stencil_rows
import translator_rows
import waiting_rows
from harness import CPU, GPU, Bench, Row, run_json

Comparison = Callable[[Bench], Iterator[Row]]

COMPARISONS: dict[str, Comparison] = {
    "gpu-limits": limit_rows.gpu_limits,
    "gpu-kmeans": solver_rows.gpu_kmeans,
    "gpu-wide": solver_rows.gpu_wide,
    "gpu-pca": solver_rows.gpu_pca,
    "gpu-em": solver_rows.gpu_em,
    "gpu-stencils": stencil_rows.gpu_stencils,
    "gpu-flux": mesh_rows.gpu_flux,
    "gpu-moldyn": mesh_rows.gpu_moldyn,
    "gpu-pagerank": mesh_rows.gpu_pagerank,
    "gpu-tensors": batch_rows.gpu_tensors,
    "gpu-coulomb": batch_rows.gpu_coulomb,
    "gpu-batch": lambda bench: batch_rows.empty_tasks(bench, "GPU", GPU),
    "gpu-reliability": reliability_rows.gpu_reliability,
    "gpu-translated": translator_rows.gpu_translated,
    "gpu-portable": portable_rows.portable,
    "gpu-start": portable_rows.start,
    "gpu-streaming": runtime_rows.streaming,
    "gpu-growth": runtime_rows.gpu_growth,
    "gpu-dispatch": runtime_rows.gpu_dispatch,
    "gpu-memory": lambda bench: runtime_rows.memory(bench, "discrete"),
    "gpu-policies": runtime_rows.gpu_policies,
    "cpu-limits": limit_rows.cpu_limits,
    **{f"cpu-{name}": partial(families.against_openmp, name=name) for name in families.FAMILIES},
    "cpu-kmeans": solver_rows.cpu_kmeans,
    "cpu-wide": solver_rows.cpu_wide,
    "cpu-em": solver_rows.cpu_em,
    "cpu-stencils": stencil_rows.cpu_stencils,
    "cpu-flux": mesh_rows.cpu_flux,
    "cpu-moldyn": mesh_rows.cpu_moldyn,
    "cpu-tensors": batch_rows.cpu_tensors,
    "cpu-coulomb": batch_rows.cpu_coulomb,
    "cpu-batch": lambda bench: batch_rows.empty_tasks(bench, "CPU", CPU),
    "cpu-reliability": reliability_rows.cpu_reliability,
    "cpu-translated": translator_rows.cpu_translated,
    "cpu-mex": translator_rows.cpu_mex,
    "cpu-ranks": runtime_rows.ranks,
    "cpu-growth": runtime_rows.cpu_growth,
    "cpu-dispatch": runtime_rows.cpu_dispatch,
    "cpu-memory": lambda bench: runtime_rows.memory(bench, "cpu"),
    "cpu-policies": runtime_rows.cpu_policies,
    "wait-small": waiting_rows.small_table,
    "wait-csv": waiting_rows.large_text,
    "wait-formats": waiting_rows.other_formats,
    "wait-npy": waiting_rows.large_array,
}


def show(row: Row) -> None:
    print("|", " | ".join(row), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench/run", description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the built programs' folder")
    parser.add_argument(
        "--only", nargs="+", choices=["cpu", "gpu", "wait", *COMPARISONS], default=[]
    )
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="of the families; by default new"
    )
    arguments = parser.parse_args()

    machine = run_json([arguments.programs / "scfree", "devices", "--json"], {})
    gpus = [device for device in machine["devices"] if device["type"] == "gpu"]
    cpu = machine["cpu"]
    names = [f"{cpu['name']} ({cpu['cores']} cores, {cpu['instruction_set']})"]
    names += [f"{gpu['name']} (driver {gpu['driver']})" for gpu in gpus] or ["no GPU"]
    print(", ".join(names), end="\n\n")

    show(Row("work", "scfree", "against", "outcome"))
    show(Row(*["---"] * 4))
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.programs, Path(folder), cpu["cores"], arguments.seed)
        for name, compare in COMPARISONS.items():
            wanted = not arguments.only or name.startswith(tuple(arguments.only))
            if wanted and (gpus or not name.startswith("gpu")):
                start = time.monotonic()
                for row in compare(bench):
                    show(row)
                print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
