"""Reads a table and analyses it as a Python user would, and prints the answer and its time.

Usage: peer_waiting.py kmeans|pca numpy|pandas|polars|pyarrow FILE CENTRES.npy
       peer_waiting.py read zlib|pyarrow.parquet FILE ""
"""

import gzip
import importlib
import json
import sys
import time
from typing import Any

import numpy as np


def read(reader: str, file: str) -> Any:
    if reader == "numpy":
        return np.load(file)
    if reader == "zlib":
        with gzip.open(file) as stream:
            return sum(map(len, iter(lambda: stream.read(1 << 20), b"")))
    if reader == "pyarrow.parquet":
        return importlib.import_module(reader).read_table(file)
    if reader == "polars":
        import polars

        return polars.read_csv(file)
    import pandas

    return pandas.read_csv(file, engine="pyarrow" if reader == "pyarrow" else "c")


def main() -> None:
    job, reader, file, centres = sys.argv[1:]
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA

    importlib.import_module("pandas" if reader == "pyarrow" else reader)
    start = time.perf_counter()
    if job == "read":
        answer = read(reader, file) is not None
    elif job == "kmeans":
        first = np.load(centres)
        answer = KMeans(len(first), init=first, n_init=1).fit(read(reader, file)).inertia_
    else:
        answer = PCA().fit(read(reader, file)).explained_variance_.tolist()
    print(json.dumps({"answer": answer, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()
