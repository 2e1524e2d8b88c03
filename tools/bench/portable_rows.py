"""What other vendors' GPUs get, timed on NVIDIA's, and the start of a GPU."""

import statistics
from collections.abc import Iterator

from families import Draw
from harness import GPU, Bench, Measure, Result, Row, milliseconds, run_json

PORTABLE = GPU | {"SCFREE_DISABLE": "ptx,host-buffer", "SCFREE_TRANSPORT": "launch"}
WORK = (
    (Measure("jacobi 16384² f32", "Gcell/s"), "stencil jacobi f32 16384 240"),
    (Measure("heat 512³ f32", "Gcell/s"), "stencil heat f32 512 240"),
    (Measure("Rusanov flux, 128³ nodes"), "flux 128 lattice"),
    (Measure("melt of 1M atoms", "Matom-step/s", 1e-3), "moldyn f32 64 100"),
)


def with_rate(result: Result, draw: Draw) -> Result:
    return result | {"rate": draw.rows / result["seconds"] / 1e9}


def portable(bench: Bench) -> Iterator[Row]:
    for measure, line in WORK:
        name, *arguments = line.split()
        command = [bench.programs / f"bench_{name}", *arguments]
        yield measure.against(run_json(command, PORTABLE), "the default", run_json(command, GPU))
    for keys in (1, 1000, 1_000_000):
        draw = Draw("by-key", "f32", 128_000_000, 1, keys, "uniform")
        ours, default = (
            run_json([bench.programs / "bench_loops", *draw], one) for one in (PORTABLE, GPU)
        )
        yield Measure(str(draw), "Grow/s", 1e-4).against(
            with_rate(ours, draw), "the default", with_rate(default, draw)
        )


def start(bench: Bench) -> Iterator[Row]:
    def seconds(mode: str) -> float:
        return float(run_json([bench.programs / "bench_start", mode], GPU)["seconds"])

    seconds("loop")  # It fills the cache.
    runs = [(seconds("loop"), seconds("context")) for _ in range(9)]
    ours, bare = (statistics.median(times) for times in zip(*runs, strict=True))
    yield Row(
        "start to the first result",
        milliseconds(ours),
        f"a bare context: {milliseconds(bare)}",
        f"{milliseconds(ours - bare)} more",
    )
