"""Reads a Markdown page: its code blocks, with their markers, and its links."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"( *)(`{3,}|~{3,})\s*(\S*)")
MARKER = re.compile(r"\s*<!-- (skip|file|status): (\S.*?) -->\s*")
LINK = re.compile(r"\]\(([^)\s]+)|\b(?:src|href)=\"([^\"]+)\"|^\[[^]]+\]: (\S+)")
SOURCE_PATH = re.compile(r"`((?:apps|cl_kernels|include|runtime|tests|tools)/[\w./-]*)`")


class Fault(Exception):
    """What is wrong with a page, and on which line."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"{line}: {message}")


@dataclass
class Block:
    line: int
    language: str
    markers: dict[str, str]
    text: str = ""


@dataclass
class Page:
    path: Path
    blocks: list[Block]
    prose: list[tuple[int, str]]


def read_page(path: Path) -> Page:
    page = Page(path, [], [])
    markers: dict[str, str] = {}
    previous = ""
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), start=1)
    for number, line in lines:
        if fence := FENCE.match(line):
            indent, ticks, language = fence.groups()
            block = Block(number, language, markers)
            for _, code in lines:
                if code.strip() == ticks:
                    break
                block.text += code.removeprefix(indent) + "\n"
            else:
                raise Fault(number, "this fence is never closed")
            page.blocks.append(block)
            markers = {}
        elif marker := MARKER.fullmatch(line):
            markers[marker[1]] = marker[2]
        elif markers and line.strip():
            raise Fault(number, "a marker must be followed by a code block")
        elif line.startswith(("    ", "\t")) and line.strip() and not previous.strip():
            raise Fault(number, "indented code is not checked; fence it, with a language")
        else:
            page.prose.append((number, line))
        previous = line
    return page


def anchors_of(path: Path) -> set[str]:
    """The anchors that GitHub gives to a page's headings."""
    text = re.sub(r"(?ms)^ *```.*?^ *```", "", path.read_text(encoding="utf-8"))
    headings = re.findall(r"(?m)^#+ +(.*\S)", text)
    slugs = Counter(re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings)
    return {f"{slug}-{i}" if i else slug for slug, count in slugs.items() for i in range(count)}


def broken_links(page: Page, root: Path) -> Iterator[Fault]:
    """Relative links, and source paths in backticks, that lead nowhere."""
    for number, line in page.prose:
        for name in SOURCE_PATH.findall(line):
            if not (root / name).exists():
                yield Fault(number, f"there is no {name}")
        for link in map("".join, LINK.findall(re.sub(r"`[^`]*`", "", line))):
            if re.match(r"[a-z]+:", link):
                continue
            name, _, anchor = link.partition("#")
            target = page.path.parent / name if name else page.path
            if not target.exists():
                yield Fault(number, f"there is no {name}")
            elif anchor and target.suffix == ".md" and anchor not in anchors_of(target):
                yield Fault(number, f"{target.name} has no heading #{anchor}")
