#include <math.h>

#include "programs.h"

/* It reads `place`, `is_free` and its partner's `place`. The rest may differ between ranks. */
#pragma scfree arrays(bodies[n], partners[k], pulls[n])
void attract(Body* bodies, int n, const Body* partners, int k, double* pulls) {
  for (int i = 0; i < n; i++) {
    if (!bodies[i].is_free) continue;
    double pull = 0;
    for (int j = 0; j < 2; j++) pull += partners[i % k].place[j] - bodies[i].place[j];
    bodies[i].force = pull;
    pulls[i] = floor(pull);
  }
}

/* Subtracts the mean of all ranks' rows. Returns `n`. */
#pragma scfree arrays(x[n], sum[1], count[1]) own_rows
int centre_own(double* x, int n, double* sum, long* count) {
  int seen = 0;
  for (int i = 0; i < n; i++) {
    *sum += x[i];
    seen++;
  }
  for (int i = 0; i < n; i++) x[i] -= *sum / seen;
  *count = seen;
  return n;
}

#pragma scfree own_rows arrays(x[n])
double hasty_sum(const double* x, int n) {
  double sum = 0;
  if (n == 0) return 0;
  for (int i = 0; i < n; i++) sum += x[i];
  return sum;
}
