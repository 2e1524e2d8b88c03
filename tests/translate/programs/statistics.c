#include <math.h>
#include <string.h>

#include "programs.h"

/* The three passes of a principal component analysis. */
#pragma scfree arrays(x[n * d], mean[d])
void column_means(const double* x, int n, int d, double* mean) {
  const double* next = x;
  memset(mean, 0, d * sizeof *mean);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < d; ++j) mean[j] += *next++;
  }
  for (int j = 0; j < d && n > 0; ++j) mean[j] /= n;
}

#pragma scfree arrays(x[n * d], mean[d], deviation[d])
void column_deviations(const double* x, const double* mean, int n, int d, double* deviation) {
  for (int j = 0; j < d; ++j) {
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += (x[i * d + j] - mean[j]) * (x[i * d + j] - mean[j]);
    deviation[j] = n > 1 ? sqrt(sum / (n - 1)) : 0;
  }
}

#pragma scfree arrays(x[n * d], mean[d], cov[d * d])
void covariance(const double* restrict x, const double* restrict mean, size_t n, size_t d,
                double* restrict cov) {
  for (size_t i = 0; i < n; i++) {
    double centred[d];
    for (size_t a = 0; a < d; a++) centred[a] = x[i * d + a] - mean[a];
    for (size_t a = 0; a < d; a++) {
      for (size_t b = a; b < d; b++) cov[a * d + b] += centred[a] * centred[b];
    }
  }
  for (size_t a = 0; a < d; a++) {
    for (size_t b = 0; b < a; b++) cov[a * d + b] = cov[b * d + a];
  }
}

#pragma scfree arrays(values[n], counts[bins])
void histogram(const float* values, long n, float low, float high, int bins, unsigned* counts) {
  const float width = (high - low) / bins;
  for (long i = 0; i < n; i++) {
    if (isnan(values[i]) || values[i] < low || values[i] >= high) continue;
    int bin = (int)floorf((values[i] - low) / width);
    if (bin >= bins) bin = bins - 1;
    ++counts[bin];
  }
}

/* Least squares. The two loops are fused. */
#pragma scfree arrays(x[n], y[n])
void fit_line(const double* x, const double* y, int n, double* slope, double* intercept) {
  double sx = 0, sy = 0;
  int points = 0;
  for (int i = 0; i < n; i++) {
    sx += x[i];
    sy = y[i] + sy;
    points++;
  }
  double sxx = 0, sxy = 0;
  for (int i = 0; i <= n - 1; i++) {
    sxx += x[i] * x[i];
    sxy += x[i] * y[i];
  }
  if (points < 2) return;
  *slope = (points * sxy - sx * sy) / (points * sxx - sx * sx);
  *intercept = (sy - *slope * sx) / points;
}

static inline double sigmoid(double z) { return 0.5 + 0.5 * tanh(z / 2); }

/* `weights` may be null. Returns the loss. */
#pragma scfree arrays(x[n * d], y[n], weights[n], w[d + 1], gradient[d + 1])
double logistic_gradient(const float* x, const unsigned char* y, const float* weights, int n, int d,
                         const double* w, double* gradient) {
  double loss = 0, z, error;
  int i, j;
  for (i = 0; i < n; i++) {
    const double weight = weights ? weights[i] : 1;
    for (z = w[d], j = 0; j < d; j++) z += w[j] * x[i * d + j];
    error = weight * (sigmoid(z) - y[i]);
    for (j = d - 1; j >= 0; j--) gradient[j] -= error * x[i * d + j];
    gradient[d] -= error;
    loss += weight * log1p(exp(y[i] ? -z : z));
  }
  return i > 0 ? loss : -1;
}

/* In place. Returns the largest magnitude. */
#pragma scfree arrays(x[n])
double standardize(double* x, int n, double centre, double scale) {
  double largest = 0;
  for (int i = n - 1; i >= 0; i--) {
    x[i] = (x[i] - centre) / scale;
    if (fabs(x[i]) > largest) largest = fabs(x[i]);
  }
  return largest;
}
