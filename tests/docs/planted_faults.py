"""Shows that check.py fails on each kind of mistake. Its arguments are passed on to it."""

import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = '```cpp\n#include <cstdio>\nint main() { std::puts("two"); }\n```\n'

# Each page, and what the check must say of it.
PAGES = {
    "sound": ("# Top\n[up](#top)\n```sh\necho a 1; echo b\n```\n```text\na …\n…\n```\n", ""),
    "wrong_output": (PROGRAM + "```text\nthree\n```\n", "5: the output differs"),
    "extra_output": ("```sh\necho a; echo b\n```\n```text\na\n```\n", "4: the output differs"),
    "hidden_output": (PROGRAM, "1: a text block must show"),
    "no_compile": ("```cpp\nint main() { oops; }\n```\n", "1: the exit status is 1"),
    "bad_flag": ("```sh\nscfree kmeans --oops | cat\ntrue\n```\n", "1: the exit status is 2"),
    "no_error": ("<!-- status: 2 -->\n```sh\ntrue\n```\n", "2: the exit status is 0"),
    "bad_shell": ("<!-- skip: why -->\n```sh\nif true\n```\n", "2: the exit status is 2"),
    "bad_cmake": ("<!-- skip: why -->\n```cmake\nset(a\n```\n", "2: the exit status is 1"),
    "no_reason": ("<!-- skip: -->\n```python\n```\n", "2: nothing checks this python"),
    "stray_text": ("```text\na\n```\n", "1: nothing checks this text"),
    "no_language": ("```\na\n```\n", "1: this block has no language"),
    "indented": ("Run:\n\n    scfree\n", "3: indented code"),
    "open_fence": ("```sh\ntrue\n", "1: this fence is never closed"),
    "unused_file": ("<!-- file: a.c -->\n```c\n```\n", "2: no command on this page uses a.c"),
    "no_page": ("[a](oops.md)\n", "1: there is no oops.md"),
    "no_anchor": ("[a](sound.md#oops)\n", "1: sound.md has no heading #oops"),
    "no_source": ("`runtime/oops.cpp`\n", "1: there is no runtime/oops.cpp"),
}


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.md") for name in PAGES]
        for path in paths:
            path.write_text(PAGES[path.stem][0], encoding="utf-8")
        check = Path(__file__).with_name("check.py")
        command = [sys.executable, "-B", str(check), *sys.argv[1:], *map(str, paths)]
        result = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
    expected = [
        f"{name}.md:{message}" if message else f"{name}.md ok"
        for name, (_, message) in PAGES.items()
    ]
    missed = [line for line in expected if line not in result.stdout]
    if missed or result.returncode != 1:
        print(f"{result.stdout}\nThe status is {result.returncode}, and these are missing:")
        print("\n".join(missed))
        return 1
    print(f"Caught all {len(PAGES) - 1} faults")
    return 0


if __name__ == "__main__":
    sys.exit(main())
