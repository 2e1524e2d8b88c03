"""Small stand-ins for the files that the manual's commands read. Run alone, it writes them."""

import io
import itertools
import math
import random
import struct
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path


def lines(rows: Iterable[Iterable[object]], separator: str = " ") -> str:
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def npy(shape: tuple[int, ...], values: Iterable[float]) -> bytes:
    header = str({"descr": "<f4", "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    data = struct.pack(f"<{math.prod(shape)}f", *values)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


def npz(**arrays: bytes) -> bytes:
    contents = io.BytesIO()
    with zipfile.ZipFile(contents, "w") as archive:
        for name, array in arrays.items():
            archive.writestr(f"{name}.npy", array)
    return contents.getvalue()


def grey_png(side: int) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + bytes(range(side))) * side)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


def ring_mesh(around: int = 16, layers: int = 4) -> str:
    """SU2 quadrilaterals around an ellipse, whose marker is `airfoil`."""

    def node(layer: int, step: int) -> int:
        return layer * around + step % around

    cells = [
        (9, node(j, i), node(j + 1, i), node(j + 1, i + 1), node(j, i + 1))
        for j in range(layers)
        for i in range(around)
    ]
    angles = [math.tau * i / around for i in range(around)]
    points = [
        (2**j * math.cos(angle), (2**j - 0.8) * math.sin(angle))
        for j in range(layers + 1)
        for angle in angles
    ]
    text = f"NDIME= 2\nNELEM= {len(cells)}\n{lines(cells)}NPOIN= {len(points)}\n{lines(points)}"
    text += "NMARK= 2\n"
    for name, j in ("airfoil", 0), ("farfield", layers):
        text += f"MARKER_TAG= {name}\nMARKER_ELEMS= {around}\n"
        text += lines((3, node(j, i), node(j, i + 1)) for i in range(around))
    return text


def input_files() -> dict[str, bytes]:
    dice = random.Random(0)
    points = [[dice.gauss(10 * (row % 3), 1) for _ in range(3)] for row in range(300)]
    sites = list(itertools.product((0, 1.25, 2.5, 3.75), repeat=3))
    texts = {
        "points.csv": "x,y,z\n" + lines(points, ","),
        "plate.csv": lines([[100] * 8] + [[0] * 8] * 7, ","),
        "temperature.txt": "323\n" * 64,
        "power.txt": "0.001\n" * 64,
        "liquid.xyz": f"{len(sites)}\n\n" + lines(("Ar", *site) for site in sites),
        "links.txt": lines([(1, 2), (2, 3), (3, 1), (4, 1)]),
        "airfoil.su2": ring_mesh(),
    }
    return {name: text.encode() for name, text in texts.items()} | {
        "points.npy": npy((len(points), 3), itertools.chain(*points)),
        "arrays.npz": npz(train=npy((4, 2), range(8)), test=npy((2, 2), range(4))),
        "block.npy": npy((8, 8, 8), range(512)),
        "photo.png": grey_png(16),
    }


if __name__ == "__main__":
    for file_name, contents in input_files().items():
        Path(file_name).write_bytes(contents)
