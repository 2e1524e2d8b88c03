#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "programs.h"

#define DIM 3
#define SQUARE(v) ((v) * (v))

/* A step of k-means: each cluster gets its points' sum, count and squared error. */
#pragma scfree arrays(data[n * 3], cluster[k * 3], update[5 * k])
void count(const float* data, const float* cluster, float* update, int k, int n) {
  int i, j, c;
  for (i = 0; i < n; i++) {
    float min = FLT_MAX;
    int nearest = 0;
    for (c = 0; c < k; c++) {
      float distance = 0;
      for (j = 0; j < DIM; j++) distance += SQUARE(data[i * DIM + j] - cluster[c * DIM + j]);
      if (distance < min) {
        min = distance;
        nearest = c;
      }
    }
    for (j = 0; j < DIM; j++) update[5 * nearest + j] += data[i * DIM + j];
    update[5 * nearest + 3] += 1;
    update[5 * nearest + 4] += min;
  }
}

static double squared_distance(const double* a, const double* b, int d) {
  double sum = 0;
  for (int j = 0; j < d; j++) sum += pow(a[j] - b[j], 2);
  return sum;
}

static int nearest_centre(const double* point, const double* centres, int k, int d) {
  int best = 0;
  double least = INFINITY;
  for (int c = 0; c < k; c++) {
    const double distance = squared_distance(point, centres + c * d, d);
    if (distance < least) least = distance, best = c;
  }
  return best;
}

/* All of k-means. Returns the rounds that it took. */
#pragma scfree arrays(points[n * d], centres[k * d], labels[n])
int lloyd(const double* points, int n, int d, int k, double* centres, int* labels, int rounds) {
  double* sums = malloc(sizeof(double) * k * d);
  int* sizes = malloc(k * sizeof *sizes);
  int round;
  for (round = 0; round < rounds; round++) {
    int changed = 0;
    memset(sums, 0, sizeof(double) * k * d);
    memset(sizes, 0, k * sizeof *sizes);
    for (int i = 0; i < n; i++) {
      const double* point = &points[i * d];
      const int label = nearest_centre(point, centres, k, d);
      if (label != labels[i]) changed++;
      labels[i] = label;
      sizes[label]++;
      for (int j = 0; j < d; j++) sums[label * d + j] += point[j];
    }
    if (!changed) break;
    for (int c = 0; c < k; c++) {
      for (int j = 0; j < d && sizes[c] > 0; j++) centres[c * d + j] = sums[c * d + j] / sizes[c];
    }
  }
  free(sums);
  free(sizes);
  return round;
}

/* The E step for Gaussians with diagonal covariances. Returns the log-likelihood. */
#pragma scfree arrays(x[n * d], weights[k], means[k * d], variances[k * d], shares[n * k])
double expect(const double* x, int n, int d, int k, const double* weights, const double* means,
              const double* variances, double* shares) {
  double* logs = malloc(k * sizeof(double));
  double likelihood = 0;
  if (!logs) return NAN;
  for (int i = 0; i < n; i++) {
    double top = -HUGE_VAL, total = 0;
    for (int c = 0; c < k; c++) {
      logs[c] = log(weights[c]);
      for (int j = 0; j < d; j++) {
        const double variance = variances[c * d + j];
        logs[c] -=
            0.5 * (log(2 * M_PI * variance) + SQUARE(x[i * d + j] - means[c * d + j]) / variance);
      }
      top = fmax(top, logs[c]);
    }
    for (int c = 0; c < k; c++) total += shares[i * k + c] = exp(logs[c] - top);
    for (int c = 0; c < k; c++) shares[i * k + c] /= total;
    likelihood += top + log(total);
  }
  free(logs);
  return likelihood;
}

/* The M step. */
#pragma scfree arrays(x[n * d], shares[n * k], weights[k], means[k * d], variances[k * d])
void maximize(const double* x, const double* shares, int n, int d, int k, double* weights,
              double* means, double* variances) {
  double total = 0;
  for (int c = 0; c < k; c++) weights[c] = 0;
  for (int m = 0; m < k * d; m++) means[m] = variances[m] = 0;
  for (int i = 0; i < n; i++) {
    for (int c = 0; c < k; c++) {
      const double share = shares[i * k + c];
      double* mean = means + c * d;
      if (share < 1e-3) continue;
      weights[c] = weights[c] + share;
      for (int j = 0; j < d; j++) {
        mean[j] += share * x[i * d + j];
        variances[c * d + j] += share * SQUARE(x[i * d + j]);
      }
    }
  }
  for (int c = 0; c < k; c++) total += weights[c];
  for (int c = 0; c < k && total > 0; c++) {
    for (int j = 0; j < d; j++) {
      means[c * d + j] /= weights[c];
      variances[c * d + j] = variances[c * d + j] / weights[c] - SQUARE(means[c * d + j]);
    }
    weights[c] /= total;
  }
}
