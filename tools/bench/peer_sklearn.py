"""k-means and EM in scikit-learn."""

import warnings
from typing import Any

import numpy as np
from peer_timing import Table, Timing, by_difference
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import GaussianMixture


def kmeans(points: Table, first: Table, iterations: int) -> list[Timing]:
    def time_with(algorithm: str) -> Timing:
        def fit(count: int) -> Any:
            model = KMeans(
                len(first), init=first, n_init=1, max_iter=count, tol=0, algorithm=algorithm
            )
            return model.fit(points).cluster_centers_

        return by_difference(fit, iterations, algorithm)

    # Elkan's bounds would take 8 GB for the wide points, so it is not timed on them.
    return [time_with("lloyd"), *([time_with("elkan")] if points.shape[1] <= 16 else [])]


def em(points: Table, first: Table, iterations: int) -> list[Timing]:
    warnings.simplefilter("ignore")  # That it has not converged.
    labels = pairwise_distances_argmin(points, first)
    clusters = [points[labels == c].astype(np.float64) for c in range(len(first))]
    precisions = np.linalg.inv([np.cov(cluster.T, bias=True) for cluster in clusters])

    def fit(count: int) -> Any:
        model = GaussianMixture(
            len(first),
            tol=0,
            max_iter=count,
            init_params="random_from_data",
            weights_init=np.bincount(labels) / len(points),
            means_init=np.array([cluster.mean(0) for cluster in clusters], np.float32),
            precisions_init=np.float32((precisions + precisions.transpose(0, 2, 1)) / 2),
        )
        return model.fit(points).means_

    return [by_difference(fit, iterations, "GaussianMixture")]
