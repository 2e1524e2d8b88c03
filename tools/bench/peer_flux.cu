// The peer of bench_flux on a GPU: a thread for each edge, with atomic updates. NODE(node, k) and
// EDGE(edge, k) give the place of a value in the layout that is being tried.
extern "C" __global__ void add_fluxes(const int2* __restrict__ ends,
                                      const double* __restrict__ state,
                                      const double* __restrict__ normals, double* residual) {
  const long edge = blockIdx.x * (long)blockDim.x + threadIdx.x;
  if (edge >= EDGES) return;
  const int2 both = ends[edge];
  const long nodes[2] = {both.x, both.y};
  double n[3];
  for (int k = 0; k < 3; ++k) n[k] = normals[EDGE(edge, k)];
  const double area = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);

  double q[2][5];
  double sum[5] = {};
  double fastest = 0;
  for (int end = 0; end < 2; ++end) {
    double* own = q[end];
    for (int k = 0; k < 5; ++k) own[k] = state[NODE(nodes[end], k)];
    const double volume = 1 / own[0];
    const double pressure =
        0.4 * (own[4] - 0.5 * volume * (own[1] * own[1] + own[2] * own[2] + own[3] * own[3]));
    const double mass = own[1] * n[0] + own[2] * n[1] + own[3] * n[2];
    const double across = mass * volume;
    sum[0] += mass;
    for (int k = 1; k < 4; ++k) sum[k] += own[k] * across + pressure * n[k - 1];
    sum[4] += (own[4] + pressure) * across;
    fastest = fmax(fastest, fabs(across) + sqrt(1.4 * pressure * volume) * area);
  }
  for (int k = 0; k < 5; ++k) {
    const double mean = 0.5 * (sum[k] + fastest * (q[0][k] - q[1][k]));
    atomicAdd(residual + NODE(nodes[0], k), mean);
    atomicAdd(residual + NODE(nodes[1], k), -mean);
  }
}
