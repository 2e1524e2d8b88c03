#include <math.h>

#include "programs.h"

#pragma scfree arrays(x[batches * n], sums[batches], copies[batches * n]) split(n)
int running_sums(const double* x, int n, int batches, double* sums, double* copies) {
  int copied = 0;
  for (int batch = 0; batch < batches; batch++) {
    for (int i = 0; i < n; i++) {
      sums[batch] = fma(*x, 2, sums[batch]);
      copies[copied++] = *x++;
    }
  }
  return copied;
}

#pragma scfree arrays(x[n], sums[(n + block - 1) / block]) split(i)
double block_sums(const double* x, int n, int block, double* sums) {
  double size, largest = 0;
  int i = 0;
  for (int part = 0; part * block < n; part++) {
    const int end = (part + 1) * block < n ? (part + 1) * block : n;
    for (; i < end; i++) {
      sums[part] += x[i];
      if ((size = fabs(x[i])) > largest) largest = size;
    }
  }
  return largest;
}

#pragma scfree arrays(x[n], by_columns[d * n])
void powers(const double* x, int n, int d, double* by_columns) {
  for (int i = 0; i < n; i++) {
    for (int j = 1; j < d; j++) by_columns[j * n + i] = by_columns[(j - 1) * n + i] * x[i];
  }
}

/* Copies the first m values. Returns whether all n are below 2.99. */
#pragma scfree arrays(x[n], y[m])
bool head(const double* x, int n, int m, double* y, const Sparse* scaling) {
  const bool scales = scaling != NULL;
  bool are_low = true;
  for (int i = 0; i < n; i++) {
    if (i < m) y[i] = scales ? x[i] * scaling->rows : x[i];
    are_low &= x[i] < 2.99;
  }
  return are_low;
}

#pragma scfree arrays(x[n], coefficients[d], y[n])
void horner(const double* x, int n, const double* coefficients, size_t d, double* y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (size_t j = d - 1; j != (size_t)-1; j--) sum = sum * x[i] + coefficients[j];
    y[i] = sum;
  }
}
