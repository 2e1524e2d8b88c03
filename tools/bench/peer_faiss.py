"""k-means in FAISS."""

from typing import Any

import faiss
from peer_timing import Table, Timing, by_difference


def kmeans(points: Table, first: Table, iterations: int) -> list[Timing]:
    def fit(count: int) -> Any:
        clusters, width = first.shape
        model = faiss.Kmeans(width, clusters, niter=count, max_points_per_centroid=len(points))
        model.train(points, init_centroids=first)
        return model.centroids

    return [by_difference(fit, iterations, "Kmeans")]
