/* Plain C, for scfree-translate: the loop runs on every core, device and rank. Since it counts
   the values itself, it would also be right with the clause own_rows. */
#include <stdio.h>

#pragma scfree arrays(x[n])
static void describe(const double* x, int n) {
  double count = 0, sum = 0, squares = 0, largest = -1e300;
  for (int i = 0; i < n; i++) {
    count += 1;
    sum += x[i];
    squares += x[i] * x[i];
    if (x[i] > largest) largest = x[i];
  }
  const double mean = sum / count;
  printf("mean %g, variance %g, largest %g\n", mean, squares / count - mean * mean, largest);
}

int main(void) {
  const double values[] = {2, 4, 4, 4, 5, 5, 7, 9};
  describe(values, 8);
}
