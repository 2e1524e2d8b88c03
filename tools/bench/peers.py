"""Times a job in another library, and prints one JSON object.

Usage: peers.py LIBRARY JOB POINTS.npy CENTRES.npy ITERATIONS

Each library gets every formulation that we know to be fast, at the accuracy of f32.
"""

import importlib
import json
import sys

import numpy as np


def main() -> None:
    library, job, points, centres, iterations = sys.argv[1:]
    time_job = getattr(importlib.import_module(f"peer_{library}"), job)
    result = time_job(np.load(points), np.load(centres), int(iterations))
    if isinstance(result, float):
        print(json.dumps({"rate": result}))
        return
    tried = {
        timing.method: {"seconds": timing.seconds, "answer": np.ravel(timing.answer).tolist()}
        for timing in result
    }
    print(json.dumps({"tried": tried, "version": sys.modules[library].__version__}))


if __name__ == "__main__":
    main()
