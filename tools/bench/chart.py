"""Draws docs/performance.svg from the table of docs/performance.md. It needs Matplotlib."""

import re
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

PAGE = Path(__file__).parents[2] / "docs/performance.md"
MET, MISSED = "#2b6cb0", "#dd8a2e"


class Lead(NamedTuple):
    label: str
    times: float
    target: float | None


def leads() -> list[Lead]:
    """The rows whose outcome is in bold: those against other software."""
    found = []
    for line in PAGE.read_text().splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if len(cells) == 7 and (lead := re.match(r"\*\*([\d.]+)×\*\*", cells[4])):
            work, hardware, _, peer, _, target, _ = cells
            wanted = re.match(r"([\d.]+)×", target)
            label = f"{work}, {hardware}: against {peer.split(':')[0]}".replace("`", "")
            found.append(Lead(label, float(lead[1]), float(wanted[1]) if wanted else None))
    return found


def main() -> None:
    rows = leads()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "scfree", "font.size": 9})
    figure, axes = plt.subplots(figsize=(10, 0.23 * len(rows) + 0.9), layout="constrained")
    for y, row in enumerate(rows):
        missed = row.target is not None and row.times < row.target
        axes.barh(y, row.times - 1, left=1, height=0.7, color=MISSED if missed else MET)
        if row.target is not None:
            axes.plot([row.target] * 2, [y - 0.45, y + 0.45], color="black", linewidth=1.5)
        axes.text(1.04 * max(row.times, row.target or 1), y, f"{row.times:g}×", va="center")
    axes.set(xscale="log", xlim=(0.8, 130), ylim=(len(rows) - 0.5, -0.7))
    axes.set_xlabel("The peer's time over libscfree's")
    axes.set_xticks(ticks := [1, 2, 5, 10, 20, 50, 100], [f"{tick}×" for tick in ticks])
    axes.set_yticks(range(len(rows)), [row.label for row in rows])
    axes.tick_params(which="both", length=0)
    axes.grid(axis="x", color="#dddddd")
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    marks = [
        Patch(color=MET),
        Patch(color=MISSED),
        Line2D([], [], color="black", marker="|", ls=""),
    ]
    figure.legend(
        marks,
        ["met, or no target", "missed", "target"],
        loc="outside upper right",
        ncols=3,
        frameon=False,
    )
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
