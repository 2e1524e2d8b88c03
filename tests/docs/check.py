"""Follows README.md and docs/*.md as a reader would, against an installed scfree.

Each page runs from top to bottom in a scratch folder that holds the files of inputs.py.
docs/testing.md has the rules for code blocks.
"""

import argparse
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from inputs import input_files
from pages import Block, Fault, Page, broken_links, read_page

BLOCK_SECONDS = 300
BUILD_AND_RUN = "c++ -std=c++20 {0}.cpp $(pkg-config --cflags --libs scfree) -o {0}\n./{0}\n"


def write_command(path: Path, line: str) -> None:
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def prepare(options: argparse.Namespace, scratch: Path, precompile: bool) -> dict[str, str]:
    """The reader's environment, except that `c++` does not optimize, to save time."""
    prefix: Path = options.prefix.resolve()
    package_folder = next(prefix.rglob("scfree.pc")).parent
    commands = scratch / "commands"
    commands.mkdir()
    flags = "-O0 -fPIC -pthread"  # The last two are mkoctfile's, so one header serves all.
    compiler = f"PATH={shlex.quote(os.environ['PATH'])} exec {shlex.quote(options.compiler)}"
    # Where its options differ, GCC does without a precompiled header, and Clang fails.
    is_clang = b"clang" in subprocess.check_output([options.compiler, "--version"])
    if precompile and not is_clang:
        # Only the library's header, so that this supplies no #include that a snippet forgets.
        header = commands / "precompiled.hpp"
        header.write_text("#include <scfree/scfree.hpp>\n")
        folder = shlex.quote(str(prefix / "include"))
        command = f"{compiler} -std=c++20 {flags} -I{folder} {header} -o {header}.gch"
        subprocess.run(command, shell=True, check=True)
        flags += f" -include {header}"
    # CMake probes the compiler without -std, and without the folder of the library's headers.
    write_command(
        commands / "c++",
        f'case "$*" in *-fsyntax-only*) ;; *++20*) set -- "$@" {flags};; esac\n{compiler} "$@"',
    )
    if options.mpirun:
        write_command(commands / "mpirun", f'exec {shlex.quote(options.mpirun)} "$@"')

    # The pages choose their own workers.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("SCFREE_") or name == "SCFREE_CACHE_DIR"
    }
    searched = {
        "PATH": f"{commands}:{prefix / 'bin'}",
        "PKG_CONFIG_PATH": package_folder,
        "LD_LIBRARY_PATH": package_folder.parent,
        "CMAKE_PREFIX_PATH": prefix,
    }
    paths = {name: f"{path}:{os.getenv(name, '')}".rstrip(":") for name, path in searched.items()}
    return inherited | paths | {"CXX": str(commands / "c++"), "SOURCE": str(options.root)}


def matches(expected: str, printed: str) -> bool:
    """`…` stands for any part of a line, or alone for any lines. Runs of blanks count as one."""

    def squeezed(text: str) -> list[str]:
        return [" ".join(line.split()) for line in text.splitlines() if line.strip()]

    pattern = "".join(
        r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n"
        for line in squeezed(expected)
    )
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in squeezed(printed))) is not None


class Reader:
    """Follows one page, in a folder of its own."""

    def __init__(self, folder: Path, environment: dict[str, str], lacking: list[str]) -> None:
        self.folder = folder
        self.environment = environment
        self.lacking = lacking
        self.stopped_by = ""
        self.unused: dict[str, int] = {}  # The lines of saved files that no command has named.
        self.printed: str | None = None  # By the last block, if that ran.
        folder.mkdir()
        for name, content in input_files().items():
            (folder / name).write_bytes(content)

    def follow(self, page: Page) -> None:
        for block, following in zip(page.blocks, [*page.blocks[1:], None], strict=False):
            self.take(block)
            shows_output = following and following.language == "text" and not following.markers
            if block.language == "cpp" and self.printed and not shows_output:
                raise Fault(block.line, "a text block must show what this program prints")
        if self.unused and not self.stopped_by:
            name, line = self.unused.popitem()
            raise Fault(line, f"no command on this page uses {name}")

    def take(self, block: Block) -> None:
        printed, self.printed = self.printed, None
        if not block.language:
            raise Fault(block.line, "this block has no language")
        if block.language == "sh" and "skip" not in block.markers and not self.stopped_by:
            self.stopped_by = next((name for name in self.lacking if name in block.text), "")
        if "skip" in block.markers or self.stopped_by:
            self.parse(block)
        elif "file" in block.markers:
            self.save(block.markers["file"], block)
        elif block.language == "cpp":
            name = f"line_{block.line}"
            self.save(f"{name}.cpp", block)
            self.printed = self.run(BUILD_AND_RUN.format(name), block)
        elif block.language == "sh":
            self.printed = self.run(block.text, block)
        elif block.language != "text" or printed is None:
            raise Fault(block.line, f"nothing checks this {block.language} block; mark it")
        elif not matches(block.text, printed):
            raise Fault(block.line, f"the output differs; it is:\n{printed}")

    def save(self, name: str, block: Block) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(block.text, encoding="utf-8")
        self.unused[name] = block.line

    def parse(self, block: Block) -> None:
        """Checks the syntax of a block that cannot run."""
        script = self.folder / "unrun"
        if block.language == "sh":
            script.write_text(block.text, encoding="utf-8")
            self.run("bash -n unrun", Block(block.line, "sh", {}))
        elif block.language == "cmake":
            script.write_text(f"if(0)\n{block.text}endif()\n", encoding="utf-8")
            self.run("cmake -P unrun", Block(block.line, "sh", {}))

    def run(self, script: str, block: Block) -> str:
        """Returns the script's standard output, or its standard error if it is meant to fail."""
        status = int(block.markers.get("status", 0))
        with subprocess.Popen(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as shell:
            try:
                output, errors = shell.communicate(timeout=BLOCK_SECONDS)
            except subprocess.TimeoutExpired:
                raise Fault(block.line, "this block did not finish") from None
            finally:
                if shell.returncode is None:
                    os.killpg(shell.pid, signal.SIGKILL)
        if shell.returncode != status:
            raise Fault(block.line, f"the exit status is {shell.returncode}:\n{output}{errors}")
        if "cmake --build" in script:  # A build uses its lists, and the files that those name.
            lists = [name for name in self.unused if name.endswith("CMakeLists.txt")]
            script += "".join(f" {name} {(self.folder / name).read_text()}" for name in lists)
        self.unused = {
            name: line for name, line in self.unused.items() if Path(name).name not in script
        }
        return errors if status else output


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="default: every page")
    parser.add_argument("--prefix", type=Path, required=True, help="where scfree is installed")
    parser.add_argument("--compiler", default="c++")
    parser.add_argument("--mpirun", help="the launcher's full path, if not that of PATH's mpirun")
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        metavar="COMMAND",
        help="a command that this build lacks: a page stops at the first block that names it",
    )
    parser.set_defaults(root=Path(__file__).resolve().parents[2])
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    root: Path = options.root
    paths: list[Path] = options.pages or [root / "README.md", *sorted(root.glob("docs/*.md"))]
    failed = False
    with tempfile.TemporaryDirectory(prefix="scfree-docs-") as scratch:
        precompile = any("#include <scfree/" in path.read_text(encoding="utf-8") for path in paths)
        environment = prepare(options, Path(scratch), precompile)
        for number, path in enumerate(paths):
            before = sum(os.times()[:4])
            reader = Reader(Path(scratch, str(number)), environment, options.without)
            faults: list[Fault] = []
            try:
                page = read_page(path)
                faults += broken_links(page, root)
                reader.follow(page)
            except Fault as fault:
                faults.append(fault)
            for one in faults:
                print(f"{path}:{one}")
            verdict = "FAILED" if faults else "ok"
            if reader.stopped_by:
                verdict += f" as far as it runs without {reader.stopped_by}"
            print(f"{path.name} {verdict}, {sum(os.times()[:4]) - before:.1f} CPU s", flush=True)
            failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
