"""commands.py SCFREE [OPTION...]: compares each solver on a device with the CPU."""

import array
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Those that end in -o write a grid, which is compared too.
IN_FLOATS = (
    "kmeans -k 5 --generate 3001x3 --max-iterations 2 --init random",
    "em -k 3 --generate 2003x5 --max-iterations 2",
    "pca --generate 1001x150 -k 2",
    "jacobi --generate 101x203 --steps 11 -o",
    "sobel --generate 97x131 -o",
    "heat3d --generate 11x37x71 --steps 5 -o",
    "hotspot --generate 131 --steps 7 -o",
    "euler --generate 32 --max-iterations 2",
    "moldyn --generate 5 --steps 5 --temperature 1.44",
    "pagerank --generate 2048 --iterations 3",
)
IN_DOUBLES = ("coulomb charge.txt --order 4 --threshold 1e-2",)


def run(command: list[str], folder: Path) -> Any:
    writes_grid = "-o" in command
    if writes_grid:
        command.insert(command.index("-o") + 1, "grid.npy")
    result = json.loads(subprocess.check_output([*command, "--json", "--quiet"], cwd=folder))
    if writes_grid:
        result["grid"] = array.array("f", (folder / "grid.npy").read_bytes()[128:]).tolist()
    return result


def differences(wanted: Any, found: Any, place: str) -> Iterator[str]:
    if isinstance(wanted, dict):
        for key in wanted.keys() - {"run", "phase_seconds"}:
            yield from differences(wanted[key], found[key], f"{place}.{key}")
    elif isinstance(wanted, list):
        for index, pair in enumerate(zip(wanted, found, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif wanted != found and not (
        isinstance(wanted, float) and math.isclose(wanted, found, rel_tol=1e-3, abs_tol=1e-4)
    ):
        yield f"{place} is {found}, and the CPU's is {wanted}"


def fault_of(command: list[str], options: list[str], folder: Path) -> str | None:
    wanted = run([*command, "--device=cpu"], folder)
    try:
        found = run([*command, "--cpu-threads=0", *options], folder)
    except subprocess.CalledProcessError as error:
        return f"status {error.returncode}"
    if found["run"]["workers"][1]["elements"] == 0:
        return "the device did no work"
    return next(differences(wanted, found, command[1]), None)


def main(scfree: str, *options: str) -> int:
    devices = json.loads(subprocess.check_output([scfree, "devices", "--json"]))["devices"]
    lines = [f"{line} --precision f32" for line in IN_FLOATS]
    lines += IN_DOUBLES if devices[0]["f64"] else ()
    print(devices[0]["name"], "on", devices[0]["platform"])
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "charge.txt").write_text("0 0 0 1 1e-4\n")
        for line in lines:
            fault = fault_of([scfree, *line.split()], list(options), Path(folder))
            print(f"{line.split()[0]}: {fault or 'right'}", flush=True)
            faults += fault is not None
    return faults


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
