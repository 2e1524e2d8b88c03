"""same_build.py RELEASED TESTED: fails unless TESTED compiles all of RELEASED in the same way.

Both are configured build folders. Only -Werror may differ, so their objects are the same.
"""

import json
import shlex
import sys
from pathlib import Path


def compilations(build: Path, downloads: Path) -> dict[str, set[str]]:
    """For each source, how it is compiled: the options, and what is joined in it.

    Both builds use the headers that were downloaded to `downloads`.
    """
    found: dict[str, set[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = [word for word in shlex.split(entry["command"]) if word != "-Werror"]
        # The object's name and the source's follow.
        recipe = " ".join(words[: words.index("-o")])
        recipe = recipe.replace(f"{downloads}/", "DOWNLOADS/")
        source = Path(entry["file"])
        if source.parent.name == "Unity":
            recipe += "\n" + source.read_text()
        name = str(source).replace(f"{build}/", "BUILD/")
        found.setdefault(name, set()).add(recipe.replace(f"{build}/", "BUILD/"))
    return found


def main(released_folder: str, tested_folder: str) -> int:
    downloads = Path(tested_folder).absolute() / "arrow"
    released = compilations(Path(released_folder).absolute(), downloads)
    tested = compilations(Path(tested_folder).absolute(), downloads)
    differing = [name for name in released if not released[name] <= tested.get(name, set())]
    for name in differing:
        print(f"{name} is released as", *released[name], sep="\n  ", file=sys.stderr)
        print("but tested as", *tested.get(name, ["nothing"]), sep="\n  ", file=sys.stderr)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
