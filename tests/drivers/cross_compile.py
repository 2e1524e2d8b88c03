"""cross_compile.py CLANG FOLDER: compiles the kernels that the mock has kept, for real GPUs."""

import subprocess
import sys
from pathlib import Path

TARGETS = ("--target=amdgcn-amd-amdhsa -mcpu=gfx90c -nogpulib -O2", "--target=spirv64 -O0")


def main(clang: str, folder: str) -> None:
    sources = sorted(Path(folder).glob("*.cl"))
    assert len(sources) >= 15, f"{folder} has only {len(sources)} kernels"
    for source in sources:
        options = source.read_text().partition("\n")[0].removeprefix("//").split()
        for target in TARGETS:
            command = [clang, *target.split(), *options, "-c", str(source), "-o", "/dev/null"]
            subprocess.run(command, check=True)
    print(f"compiled {len(sources)} kernels for {len(TARGETS)} targets")


if __name__ == "__main__":
    main(*sys.argv[1:])
