"""The solvers against their peers."""

from collections.abc import Iterator

from harness import BOTH, CPU, GPU, Bench, Row, Work, against, milliseconds

KMEANS = Work("kmeans", 64_000_000, 3, 125)
SMALL_KMEANS = KMEANS._replace(rows=4_000_000)
WIDE = Work("kmeans", 8_000_000, 64, 256, iterations=4)
PCA = Work("pca", 8_000_000, 64)
EM = Work("em", 8_000_000, 8, 16, iterations=3)


def on_lanes(bench: Bench, side: str, work: Work, variables: dict[str, str]) -> Iterator[Row]:
    """With 60 centres the tuned kernel has no shortlists, and so does the same search."""
    for one in (work, work._replace(clusters=60)):
        lanes, tuned = (bench.time(one, variables, mode) for mode in ("lanes", ""))
        yield against(f"k-means on lanes, k = {one.clusters}, {side}", one, lanes, "tuned", tuned)


def gpu_kmeans(bench: Bench) -> Iterator[Row]:
    tuned = bench.time(KMEANS, GPU)
    for peer in ("jax", "torch"):
        yield from bench.against_peer("k-means, GPU", KMEANS, tuned, peer)
    yield from on_lanes(bench, "GPU", KMEANS, GPU)
    launch = bench.time(KMEANS, GPU | {"SCFREE_TRANSPORT": "launch"})
    yield against("k-means, GPU, `launch`", KMEANS, launch, "live", tuned)

    for work in (KMEANS, SMALL_KMEANS):
        alone = {"GPU alone": bench.time(work, GPU), "CPU alone": bench.time(work, CPU)}
        better = min(alone, key=lambda name: alone[name]["seconds"])
        both = bench.time(work, {"SCFREE_DEVICE": "auto"}, warm_up=3)
        name = (
            f"k-means, `auto`, {work.rows // 10**6}M rows ({both['device_share']:.1%} on the GPU)"
        )
        yield against(name, work, both, better, alone[better])


def cpu_kmeans(bench: Bench) -> Iterator[Row]:
    work = SMALL_KMEANS
    tuned = bench.time(work, CPU)
    yield from bench.against_peer("k-means, CPU", work, tuned, "sklearn")
    one, two = (bench.time(work, CPU | {"SCFREE_CPU_THREADS": n}) for n in "12")
    yield against("k-means, 2 threads", work, two, "1 thread", one)
    yield from on_lanes(bench, "CPU", work, CPU)


def gpu_wide(bench: Bench) -> Iterator[Row]:
    ours = bench.time(WIDE, GPU)
    for peer in ("jax", "torch"):
        yield from bench.against_peer("Wide k-means, GPU", WIDE, ours, peer)
    portable = bench.time(WIDE, GPU | {"SCFREE_DISABLE": "ptx"})
    yield against("Wide k-means, GPU, no PTX", WIDE, portable, "with it", ours)


def cpu_wide(bench: Bench) -> Iterator[Row]:
    for peer in ("sklearn", "faiss"):
        yield from bench.against_peer("Wide k-means, CPU", WIDE, bench.time(WIDE, CPU), peer)


def gpu_pca(bench: Bench) -> Iterator[Row]:
    yield from bench.against_peer("PCA, GPU, resident", PCA, bench.time(PCA, GPU), "torch")
    from_host = bench.time(PCA, GPU, "host")
    yield from bench.against_peer(
        "PCA, GPU, from the host", PCA, from_host, "torch", "pca_from_host"
    )

    fused = {"SCFREE_DEVICE": "fused"}
    for memory, mode, path in (("pageable memory", "host", BOTH), ("`fused` memory", "", fused)):
        cpu = bench.time(PCA, CPU, mode)
        gpu = bench.time(PCA, path | {"SCFREE_CPU_THREADS": "0"}, mode)
        both = bench.time(PCA, path, mode)
        m, n = cpu["seconds"], gpu["seconds"]
        row = against(f"PCA, CPU and GPU, from {memory}", PCA, both, "", cpu if m < n else gpu)
        ideal = milliseconds(m * n / (m + n))
        yield row._replace(
            against=f"CPU: {milliseconds(m)}; GPU: {milliseconds(n)}; ideal: {ideal}"
        )


def gpu_em(bench: Bench) -> Iterator[Row]:
    return bench.against_peer("EM, GPU", EM, bench.time(EM, GPU), "torch")


def cpu_em(bench: Bench) -> Iterator[Row]:
    return bench.against_peer("EM, CPU", EM, bench.time(EM, CPU), "sklearn")
