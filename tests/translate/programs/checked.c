#include <math.h>

#include "programs.h"

/* Each form of condition keeps some index from its table. Keys below 0 stand for no entry. */
#pragma scfree arrays(keys[n], table[k], y[n])
void look_up(const int* keys, int n, const double* table, int k, int extra, double* y) {
  for (int i = 0; i < n; i++) {
    const int key = keys[i];
    double value = key < 0 ? 0 : table[key];
    if (key > 0 && table[key - 1] > 1) value += table[key - 1];
    if (key < 1 || table[key - 1] < 0) value -= 1;
    if (key == 3) value += table[extra];
    y[i] = value + (key == 4 ? table[extra] : 0);
  }
}

/* Adds up the `y` and the `weights` where `x` is positive, and clears `z` where it is negative. */
#pragma scfree arrays(x[n], y[m], weights[n], z[m])
double where_positive(const double* x, int n, const double* y, const double* weights, double* z,
                      int m) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    if (x[i] > 0) sum += y[i] + weights[i];
    if (x[i] < 0) z[i] = 0;
  }
  return sum;
}

#pragma scfree arrays(x[n], keys[n], least[k], greatest[k])
void extremes_by_key(const double* x, const int* keys, int n, double* least, double* greatest,
                     int k) {
  for (int i = 0; i < n; i++) {
    least[keys[i]] = fmin(least[keys[i]], x[i]);
    greatest[keys[i]] = fmax(greatest[keys[i]], x[i]);
  }
  (void)k;
}

#pragma scfree arrays(a[n][ROW_LENGTH], y[n])
void column_sums(int n, const double a[][ROW_LENGTH], double* y) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int j = 0; j < n; j++) y[i] += a[j][i];
  }
}
