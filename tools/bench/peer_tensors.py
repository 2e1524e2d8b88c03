"""The cuBLAS peers of bench_tensor, through PyTorch, with all data resident.

Usage: peer_tensors.py DIMENSIONS EDGE

Prints one JSON object with the GFLOP/s of each method, at its best number of tensors a call.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch

TERMS = 100
Transform = Callable[[], torch.Tensor]


def values(count: int, seeds: torch.Tensor) -> torch.Tensor:
    """A row for each seed, of what tensor_work.hpp makes."""
    places = torch.arange(count, device="cuda")
    return ((places * 7919 + seeds.cuda()[:, None] * 104729) % 1009).double() / 1009 - 0.5


def batched(tensors: torch.Tensor, axes: torch.Tensor) -> Transform:
    """A small product for each tensor, term and axis, as when every task has its own matrices."""
    count, edge = len(tensors), axes.shape[-1]
    copies = tensors.repeat_interleave(TERMS, 0)
    matrices = axes.repeat(1, count, 1, 1)

    def run() -> torch.Tensor:
        product = copies
        for axis in matrices:
            product = torch.bmm(product.view(count * TERMS, edge, -1).mT, axis)
        return product.view(count, TERMS, -1).sum(1)

    return run


def merged(tensors: torch.Tensor, axes: torch.Tensor) -> Transform:
    """Uses that the tensors share their matrices: a long product a term, and one for the sum."""
    count, edge = len(tensors), axes.shape[-1]
    interleaved = tensors.T.contiguous().view(1, edge, -1).expand(TERMS, -1, -1)

    def run() -> torch.Tensor:
        product = interleaved
        for axis in axes[:-1]:
            product = torch.bmm(product.mT, axis).view(TERMS, edge, -1)
        return (product.view(TERMS * edge, -1).T @ axes[-1].view(-1, edge)).view(count, -1)

    return run


def measure(method: Callable[..., Transform], dimensions: int, edge: int, count: int) -> Any:
    size = edge**dimensions
    axes = values(TERMS * edge * edge, torch.arange(dimensions)).view(-1, TERMS, edge, edge)
    run = method(values(size, 10 + torch.arange(count)), axes)
    answer = float(run()[0] @ (1 + torch.arange(size, device="cuda") % 7).double())
    calls = 10
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(calls):
            run()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    flops = 2 * TERMS * dimensions * size * edge * count * calls
    return {"rate": flops / statistics.median(seconds) / 1e9, "answer": [answer]}


def main(dimensions: int, edge: int) -> None:
    counts = {
        max(1, (megabytes << 20) // (8 * TERMS * edge**dimensions)) for megabytes in (16, 128, 1024)
    }
    best = {
        method.__name__: max(
            (measure(method, dimensions, edge, count) for count in counts),
            key=lambda result: float(result["rate"]),
        )
        for method in (batched, merged)
    }
    print(json.dumps(best))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
