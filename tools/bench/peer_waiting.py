"""Reads a table and analyses it as a Python user would, and prints the answer.

Usage: peer_waiting.py kmeans|pca numpy|pandas|pyarrow FILE CENTRES.npy
"""

import json
import sys
from typing import Any

import numpy as np


def read(reader: str, file: str) -> Any:
    if reader == "numpy":
        return np.load(file)
    import pandas

    return pandas.read_csv(file, engine="pyarrow" if reader == "pyarrow" else "c")


def main() -> None:
    job, reader, file, centres = sys.argv[1:]
    if job == "kmeans":
        from sklearn.cluster import KMeans

        first = np.load(centres)
        answer = KMeans(len(first), init=first, n_init=1).fit(read(reader, file)).inertia_
    else:
        from sklearn.decomposition import PCA

        answer = PCA().fit(read(reader, file)).explained_variance_.tolist()
    print(json.dumps({"answer": answer}))


if __name__ == "__main__":
    main()
