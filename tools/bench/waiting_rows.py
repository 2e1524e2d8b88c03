"""What a user waits for: from the start of the process to its answer, with the file cached."""

import gzip
import importlib.util
import io
import os
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import Bench, Result, Row, milliseconds, run_json
from numpy.typing import NDArray

CLUSTERS = 16


def blobs(rows: int, width: int, count: int = CLUSTERS) -> NDArray[np.float32]:
    random = np.random.default_rng(0)
    middles = 2 * random.standard_normal((count, width), np.float32)
    return middles[random.integers(count, size=rows)] + random.standard_normal(
        (rows, width), np.float32
    )


def as_text(rows: NDArray[np.float32]) -> bytes:
    text = io.BytesIO()
    np.savetxt(text, rows, fmt="%.6f", delimiter=",")
    return text.getvalue()


def waited(command: list[Any], variables: dict[str, str], runs: int) -> Result:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = run_json(command, variables)
        seconds.append(time.perf_counter() - start)
    return result | {"waited": statistics.median(seconds)}


def against_python(
    bench: Bench, name: str, file: Path, first: NDArray[np.float32], readers: list[str]
) -> Iterator[Row]:
    """k-means starts from the same centres on both sides, so both do the same work.

    The peers' imports are not counted.
    """
    centres = bench.folder / "centres.npy"
    np.save(centres, first)
    script = Path(__file__).with_name("peer_waiting.py")
    for job, flags, key in (("kmeans", ["--init", centres], "sse"), ("pca", [], "eigenvalues")):
        command = [bench.programs / "scfree", job, file, *flags, "--json", "--quiet"]
        ours = waited(command, {}, 3)
        seconds = ours["run"]["seconds"]
        shown = f"{ours['waited']:.2f} s, of which {seconds['read']:.2f} s to read"
        for reader in readers:
            if importlib.util.find_spec("sklearn") and importlib.util.find_spec(reader):
                theirs = waited([sys.executable, script, job, reader, file, centres], {}, 1)
                if not np.allclose(
                    ours[key], theirs["answer"], rtol=5e-2 if reader == "numpy" else 1e-6
                ):
                    sys.exit(f"scikit-learn gives {theirs['answer']} on {name}, not {ours[key]}")
                against = f"{reader} and scikit-learn: {theirs['seconds']:.2f} s"
                yield Row(
                    f"{job}, {name}",
                    shown,
                    against,
                    f"{theirs['seconds'] / ours['waited']:.1f}× as fast",
                )
            else:
                yield Row(f"{job}, {name}", shown, f"{reader} or scikit-learn is not installed")
    file.unlink()


def small_table(bench: Bench) -> Iterator[Row]:
    """Iris if `SCFREE_TEST_DATA` has it, else a table of its size."""
    file = Path(os.environ.get("SCFREE_TEST_DATA", bench.folder)) / "tables/iris.csv"
    if not file.exists():
        file = bench.folder / "150x4.csv"
        file.write_bytes(as_text(blobs(150, 4, 3)))
    command = [bench.programs / "scfree", "kmeans", file, "-k", 3, "--json", "--quiet"]
    yield Row(f"kmeans, {file.name}", milliseconds(waited(command, {}, 11)["waited"]))


def large_text(bench: Bench) -> Iterator[Row]:
    block = blobs(200_000, 8)
    text = as_text(block)
    file = bench.folder / "large.csv"
    with file.open("wb") as stream:
        stream.write(b"a,b,c,d,e,f,g,h\n")
        stream.writelines([text] * -(-(10**9) // len(text)))
    readers = ["pandas", "pyarrow", "polars"]
    return against_python(bench, "a 1 GB CSV", file, block[:CLUSTERS], readers)


def against_library(bench: Bench, name: str, file: Path, reader: str) -> Row:
    """Our time to read the table, beside that of its format's library alone."""
    command = [bench.programs / "scfree", "kmeans", file, "-k", 1, "--max-iterations", 0]
    script = Path(__file__).with_name("peer_waiting.py")
    ours = min(
        run_json([*command, "--json", "--quiet"], {})["run"]["seconds"]["read"] for _ in range(3)
    )
    theirs = min(
        run_json([sys.executable, script, "read", reader, file, ""], {})["seconds"]
        for _ in range(3)
    )
    file.unlink()
    return Row(
        f"reading {name}",
        f"{ours:.3f} s",
        f"{reader}: {theirs:.3f} s",
        f"{ours / theirs:.2f}× the time",
    )


def other_formats(bench: Bench) -> Iterator[Row]:
    file = bench.folder / "packed.csv.gz"
    file.write_bytes(gzip.compress(as_text(blobs(200_000, 8))) * 20)
    yield against_library(bench, "300 MB of gzipped CSV", file, "zlib")
    if not importlib.util.find_spec("pyarrow"):
        yield Row("reading Parquet", "", "pyarrow is not installed")
        return
    import pyarrow.parquet

    file = bench.folder / "table.parquet"
    for rows, width in (8_000_000, 8), (64_000, 1000):
        columns = {f"x{j}": column for j, column in enumerate(blobs(rows, width).T)}
        pyarrow.parquet.write_table(pyarrow.table(columns), file)
        yield against_library(bench, f"Parquet, {rows:,} × {width:,}", file, "pyarrow.parquet")
    lists = pyarrow.FixedSizeListArray.from_arrays(blobs(100_000, 768).ravel(), 768)
    pyarrow.parquet.write_table(pyarrow.table({"embedding": lists}), file)
    yield against_library(bench, "Parquet, 100,000 lists of 768", file, "pyarrow.parquet")


def large_array(bench: Bench) -> Iterator[Row]:
    block = blobs(200_000, 64)
    file = bench.folder / "large.npy"
    with file.open("wb") as stream:
        header = {"descr": "<f4", "fortran_order": False, "shape": (125 * len(block), 64)}
        np.lib.format.write_array_header_1_0(stream, header)
        stream.writelines([block.tobytes()] * 125)
    return against_python(bench, "a 6.4 GB .npy", file, block[:CLUSTERS], ["numpy"])
