"""tidy.py CLANG_TIDY BUILD SOURCE...: runs clang-tidy on the sources, as BUILD compiles them.

Most of a source's time goes to its headers, so sources that the build joins are read together too.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# What clang-tidy cannot take: another compiler's precompiled header, and an option of GCC's alone.
FOREIGN = re.compile(r" (-Xclang )?-include(-pch)? (-Xclang )?\S*cmake_pch\S*| -fno-gnu-unique")


def sources_in(file: Path) -> list[Path]:
    """The sources that CMake has joined in `file`, or else the file itself."""
    if file.parent.name != "Unity":
        return [file.resolve()]
    return [Path(name).resolve() for name in re.findall(r'#include "(.*)"', file.read_text())]


def plan(build: Path, folder: Path, wanted: set[Path]) -> dict[Path, list[Path]]:
    """Writes a compilation database in `folder`. Returns the files to read, with their sources."""
    database = []
    joined: dict[Path, list[Path]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # The command ends in the file's name.
        options = shlex.split(FOREIGN.sub("", entry["command"]))[:-1]
        sources = sources_in(Path(entry["file"]))
        commands = {source: [*options, str(source)] for source in sources}
        chosen = [source for source in sources if source in wanted]
        if len(chosen) > 1:
            # Pasted and not included, since some checks look at the main file only.
            file = folder / f"joined_{len(joined)}.cpp"
            file.write_bytes(b"\n".join(source.read_bytes() for source in chosen))
            commands[file] = [*options, "-iquote", str(chosen[0].parent), str(file)]
            joined[file] = chosen
        database += [
            {"directory": entry["directory"], "file": str(file), "arguments": arguments}
            for file, arguments in commands.items()
        ]
    (folder / "compile_commands.json").write_text(json.dumps(database))
    return joined | {source: [source] for source in sorted(wanted.difference(*joined.values()))}


def main(clang_tidy: str, build: str, *names: str) -> int:
    folder = Path(build).resolve() / "tidy"
    folder.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).parent.parent / ".clang-tidy", folder)
    files = plan(Path(build), folder, {Path(name).resolve() for name in names})

    def passes(file: Path, quietly: bool = False) -> bool:
        command = [clang_tidy, "--quiet", "-p", str(folder), str(file)]
        return subprocess.run(command, capture_output=quietly).returncode == 0

    def check(file: Path) -> bool:
        sources = files[file]
        if len(sources) > 1 and passes(file, quietly=True):
            return True
        # One at a time, findings have their own file and line, and neighbours cause none.
        verdicts = [passes(source) for source in sources]
        return all(verdicts)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(check, files))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
