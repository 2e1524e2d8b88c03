"""Checks that includes point down the layers, and that each layer keeps to its own business."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom. A folder of runtime/ may include itself and those before it.
LAYERS = (
    "base",
    "schedule",
    "device",
    "memory",
    "cluster",
    "report",
    "workers",
    "codegen",
    "recovery",
    "data",
    "engine",
    "patterns/reduction",
    "patterns/stencil",
    "patterns/mesh",
    "patterns/particles",
    "patterns/batch",
    "api",
)
# The only pattern that is built on another.
BUILT_ON = {("patterns/particles", "patterns/mesh")}
INCLUDE = re.compile(r'#include "([^"]*/[^"]*)"')
FLAG_IN_A_STRING = re.compile(r'"[^"]*(?<![\w-])--[a-z]')
# It names the flags of mpirun and srun.
MAY_NAME_FLAGS = "runtime/cluster/launcher.hpp"


def layer_of(path: str) -> str | None:
    return next((layer for layer in LAYERS if path.startswith(layer + "/")), None)


def may_include(own: str, other: str | None) -> bool:
    if other is None:
        return False
    if own != other and own.startswith("patterns/") and other.startswith("patterns/"):
        return (own, other) in BUILT_ON
    return LAYERS.index(other) <= LAYERS.index(own)


def faults_of(path: str, line: str) -> Iterator[str]:
    """What is wrong with a line of the file at `path`, from the root."""
    include = INCLUDE.match(line)
    if path.startswith("runtime/"):
        own = layer_of(path.removeprefix("runtime/"))
        if include and own and not may_include(own, layer_of(include[1])):
            yield f"{own} may not include {include[1]}"
    elif include and (path.startswith("include/") or layer_of(include[1]) or "../" in include[1]):
        yield f"only the runtime may include {include[1]}"
    if path.startswith("runtime/patterns/") and re.search(r"\bScheduler\b", line):
        yield "a pattern names no Scheduler; ask the PolicyKind"
    is_library = path.startswith(("runtime/", "include/", "apps/solvers/"))
    if is_library and path != MAY_NAME_FLAGS and FLAG_IN_A_STRING.search(line):
        yield "only the command spells a flag; name the setting in backticks"


def faults_in(root: Path) -> Iterator[str]:
    for folder in ("runtime", "include", "apps"):
        for file in sorted((root / folder).rglob("*.[ch]pp")):
            path = file.relative_to(root).as_posix()
            if folder == "runtime" and layer_of(path.removeprefix("runtime/")) is None:
                yield f"{path}: is in no layer"
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
                yield from (f"{path}:{number}: {fault}" for fault in faults_of(path, line))


if __name__ == "__main__":
    sys.exit("\n".join(faults_in(Path(sys.argv[1]))) or None)
