"""k-means, PCA and EM in PyTorch, and the rate of a pinned copy."""

from collections.abc import Callable
from typing import Any

import torch
from peer_timing import Table, Timing, iterate


def on_gpu(step: Callable[[Any], Any], state: Any, iterations: int) -> tuple[float, Any]:
    def awaited(before: Any) -> Any:
        after = step(before)
        torch.cuda.synchronize()
        return after

    return iterate(awaited, state, iterations)


def nearest(points: Any, centres: Any) -> Any:
    squares = (centres * centres).sum(1)
    parts = points.split(1 << 22)
    return torch.cat([torch.addmm(squares, x, centres.T, alpha=-2).argmin(1) for x in parts])


def kmeans(points: Table, first: Table, iterations: int) -> list[Timing]:
    clusters, width = first.shape
    resident = torch.from_numpy(points).cuda()

    def by_scatter(labels: Any) -> Any:
        return torch.zeros(first.shape, device="cuda").index_add_(0, labels, resident)

    def by_bincount(labels: Any) -> Any:
        return torch.stack([torch.bincount(labels, x, clusters) for x in resident.T], dim=1)

    def time_with(add_up: Callable[[Any], Any]) -> Timing:
        def step(centres: Any) -> Any:
            labels = nearest(resident, centres)
            return add_up(labels) / torch.bincount(labels, minlength=clusters)[:, None]

        seconds, centres = on_gpu(step, torch.from_numpy(first).cuda(), iterations)
        return Timing(seconds, centres.cpu().numpy(), f"by_product, {add_up.__name__}")

    return [time_with(by_bincount if width <= 16 else by_scatter)]


def by_cov(x: Any) -> Any:
    return torch.cov(x.T)


def by_product(x: Any) -> Any:
    centred = x - x.mean(0)
    return centred.T @ centred / (len(x) - 1)


def by_batches(x: Any) -> Any:
    centred = (x - x.mean(0)).view(1000, -1, x.shape[1])
    return (centred.mT @ centred).sum(0) / (len(x) - 1)


def time_pca(fetch: Callable[[], Any], covariance: Callable[[Any], Any], iterations: int) -> Timing:
    def step(_: Any) -> Any:
        return torch.linalg.eigh(covariance(fetch()).cpu())[0]

    seconds, eigenvalues = on_gpu(step, None, iterations)
    return Timing(seconds, eigenvalues.flip(0).numpy(), covariance.__name__)


def pca(points: Table, _: Table, iterations: int) -> list[Timing]:
    resident = torch.from_numpy(points).cuda()
    return [time_pca(lambda: resident, way, iterations) for way in (by_cov, by_product, by_batches)]


def pca_from_host(points: Table, _: Table, iterations: int) -> list[Timing]:
    return [time_pca(torch.from_numpy(points).cuda, by_batches, iterations // 2)]


def em(points: Table, first: Table, iterations: int) -> list[Timing]:
    components, width = first.shape
    x = torch.from_numpy(points).cuda()
    identity = torch.eye(width, device="cuda")

    def by_einsum(shares: Any, means: Any, weights: Any) -> Any:
        centred = x[None] - means[:, None]
        return torch.einsum("nk,kni,knj->kij", shares, centred, centred) / weights[:, None, None]

    def by_components(shares: Any, means: Any, weights: Any) -> Any:
        centred = (x - mean for mean in means)
        products = [(d * r[:, None]).T @ d for d, r in zip(centred, shares.T, strict=True)]
        return torch.stack(products) / weights[:, None, None]

    # Faster, though it cancels for data far from the origin.
    def by_raw_moments(shares: Any, means: Any, weights: Any) -> Any:
        squares = (x[:, :, None] * x[:, None, :]).view(1000, -1, width * width)
        moments = (shares.view(1000, -1, components).mT @ squares).sum(0) / weights[:, None]
        return moments.view(components, width, width) - means[:, :, None] * means[:, None, :]

    def time_with(covariances: Callable[[Any, Any, Any], Any]) -> Timing:
        def maximize(shares: Any) -> Any:
            weights = shares.sum(0)
            means = shares.T @ x / weights[:, None]
            return weights, means, covariances(shares, means, weights) + 1e-6 * identity

        def step(mixture: Any) -> Any:
            weights, means, covariance = mixture
            factors = torch.linalg.inv(torch.linalg.cholesky(covariance))
            peaks = weights.log() + factors.diagonal(dim1=1, dim2=2).log().sum(1)
            shifts = (factors @ means[:, :, None]).flatten()
            whitened = torch.addmm(-shifts, x, factors.reshape(-1, width).T)
            squares = torch.linalg.vector_norm(whitened.view(-1, components, width), dim=2) ** 2
            return maximize(torch.softmax(peaks - squares / 2, dim=1))

        labels = nearest(x, torch.from_numpy(first).cuda())
        start = maximize(torch.nn.functional.one_hot(labels, components).float())
        seconds, mixture = on_gpu(step, start, iterations)
        return Timing(seconds, mixture[1].cpu().numpy(), covariances.__name__)

    return [time_with(by_einsum), time_with(by_components), time_with(by_raw_moments)]


def copy_rate(points: Table, _: Table, iterations: int) -> float:
    pinned = torch.from_numpy(points).pin_memory()
    target = torch.empty_like(pinned, device="cuda")
    seconds = on_gpu(lambda _: target.copy_(pinned, non_blocking=True), None, iterations)[0]
    return float(points.nbytes / seconds)


def memory_rate(points: Table, _: Table, iterations: int) -> float:
    source = torch.from_numpy(points).cuda().repeat(4, 1)
    target = torch.empty_like(source)
    return float(2 * source.nbytes / on_gpu(lambda _: target.copy_(source), None, iterations)[0])
