"""What other vendors' GPUs get, timed on NVIDIA's, and the start of a GPU."""

import statistics
from collections.abc import Iterator

from harness import GPU, Bench, Measure, Row, milliseconds, run_json

PORTABLE = GPU | {"SCFREE_DISABLE": "ptx,host-buffer", "SCFREE_TRANSPORT": "launch"}
WORK = (
    (Measure("jacobi 16384² f32", "Gcell/s"), "stencil jacobi f32 16384 240"),
    (Measure("heat 512³ f32", "Gcell/s"), "stencil heat f32 512 240"),
    (Measure("Rusanov flux, 128³ nodes"), "flux 128 lattice"),
    (Measure("melt of 1M atoms", "Matom-step/s", 1e-3), "moldyn f32 64 100"),
    *(
        (Measure(f"128M floats under {keys} keys", "Grow/s", 1e-4), f"reduce 128000000 {keys}")
        for keys in (1, 1000, 1_000_000)
    ),
)


def portable(bench: Bench) -> Iterator[Row]:
    for measure, line in WORK:
        name, *arguments = line.split()
        command = [bench.programs / f"bench_{name}", *arguments]
        yield measure.against(run_json(command, PORTABLE), "the default", run_json(command, GPU))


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
