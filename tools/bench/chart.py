"""Draws docs/performance.svg from the table of docs/performance.md. It needs Matplotlib."""

import re
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt

PAGE = Path(__file__).parents[2] / "docs/performance.md"


class Lead(NamedTuple):
    label: str
    times: float


def leads() -> list[Lead]:
    """The rows whose outcome is in bold: those against other software."""
    found = []
    for line in PAGE.read_text().splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if len(cells) == 6 and (lead := re.match(r"\*\*([\d.]+)×\*\*", cells[4])):
            work, hardware, _, peer, _, _ = cells
            label = f"{work}, {hardware}: against {peer.split(':')[0]}".replace("`", "")
            found.append(Lead(label, float(lead[1])))
    return found


def main() -> None:
    rows = leads()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "scfree", "font.size": 9})
    figure, axes = plt.subplots(figsize=(10, 0.23 * len(rows) + 0.9), layout="constrained")
    for y, row in enumerate(rows):
        axes.barh(y, row.times - 1, left=1, height=0.7, color="#2b6cb0")
        axes.text(1.04 * row.times, y, f"{row.times:g}×", va="center")
    axes.set(xscale="log", xlim=(0.8, 130), ylim=(len(rows) - 0.5, -0.7))
    axes.set_xlabel("The peer's time over libscfree's")
    axes.set_xticks(ticks := [1, 2, 5, 10, 20, 50, 100], [f"{tick}×" for tick in ticks])
    axes.set_yticks(range(len(rows)), [row.label for row in rows])
    axes.tick_params(which="both", length=0)
    axes.grid(axis="x", color="#dddddd")
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
