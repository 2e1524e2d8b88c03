// CUDA kernels of one step a launch. peer_grids.py defines REAL, N (the side), DIMENSIONS, and:
//   WIDTH  the cells of a row that a thread moves as one vector
//   RUN    the layers that it streams through, keeping three in registers

struct alignas(WIDTH * sizeof(REAL)) Cells {
  REAL at[WIDTH];
};

constexpr long layer = DIMENSIONS == 2 ? N : long{N} * N;

__device__ Cells load(const REAL* __restrict__ first) {
  return *reinterpret_cast<const Cells*>(first);
}

extern "C" __global__ void step(const REAL* __restrict__ u, REAL* __restrict__ next) {
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) * WIDTH;
  const int down = blockIdx.y * blockDim.y + threadIdx.y;
  const int y = DIMENSIONS == 2 ? 0 : down;
  const int run = DIMENSIONS == 2 ? down : blockIdx.z;
  const int begin = 1 + run * RUN;
  if (x >= N || begin >= N - 1 || (DIMENSIONS == 3 && (y < 1 || y >= N - 1))) return;

  long i = begin * layer + y * N + x;
  Cells before = load(u + i - layer);
  Cells here = load(u + i);
#pragma unroll 4
  for (int z = begin; z < begin + RUN && z < N - 1; ++z, i += layer) {
    const Cells after = load(u + i + layer);
    const Cells north = DIMENSIONS == 3 ? load(u + i - N) : here;
    const Cells south = DIMENSIONS == 3 ? load(u + i + N) : here;
    Cells result;
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) {
      const REAL west = k > 0 ? here.at[k - 1] : u[i - 1];
      const REAL east = k < WIDTH - 1 ? here.at[k + 1] : u[i + WIDTH];
      const REAL ends = before.at[k] + after.at[k];
      const REAL value = DIMENSIONS == 2
                             ? (ends + west + east) / 4
                             : here.at[k] + REAL(0.1) * (ends + north.at[k] + south.at[k] + west +
                                                         east - 6 * here.at[k]);
      result.at[k] = x + k == 0 || x + k == N - 1 ? here.at[k] : value;
    }
    *reinterpret_cast<Cells*>(next + i) = result;
    before = here;
    here = after;
  }
}
