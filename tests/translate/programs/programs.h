/* Functions as a scientist would write them, for the translator's tests. */
#ifndef PROGRAMS_H
#define PROGRAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  float x, y, z;
} Vector;

typedef struct {
  Vector position;
  Vector velocity;
  int bounces;
  float mass;
} Particle;

typedef struct {
  int count;
  int lowest;
  int sums[2];
} Group;

typedef struct {
  int rows, columns, entries;
  const int* starts;
  const int* indices;
  const double* values;
} Sparse;

typedef struct {
  bool is_free;
  double place[2];
  const void* label;
  double force;
} Body;

#define ROW_LENGTH 40

/* checked.c */
void look_up(const int* keys, int n, const double* table, int k, int extra, double* y);
double where_positive(const double* x, int n, const double* y, const double* weights, double* z,
                      int m);
void extremes_by_key(const double* x, const int* keys, int n, double* least, double* greatest,
                     int k);
void column_sums(int n, const double a[][ROW_LENGTH], double* y);

/* ranks.c */
void attract(Body* bodies, int n, const Body* partners, int k, double* pulls);
int centre_own(double* x, int n, double* sum, long* count);
double hasty_sum(const double* x, int n);

/* clustering.c */
void count(const float* data, const float* cluster, float* update, int k, int n);
int lloyd(const double* points, int n, int d, int k, double* centres, int* labels, int rounds);
double expect(const double* x, int n, int d, int k, const double* weights, const double* means,
              const double* variances, double* shares);
void maximize(const double* x, const double* shares, int n, int d, int k, double* weights,
              double* means, double* variances);

/* statistics.c */
void column_means(const double* x, int n, int d, double* mean);
void column_deviations(const double* x, const double* mean, int n, int d, double* deviation);
void covariance(const double* x, const double* mean, size_t n, size_t d, double* cov);
void histogram(const float* values, long n, float low, float high, int bins, unsigned* counts);
void fit_line(const double* x, const double* y, int n, double* slope, double* intercept);
double logistic_gradient(const float* x, const unsigned char* y, const float* weights, int n, int d,
                         const double* w, double* gradient);
double standardize(double* x, int n, double centre, double scale);

/* walks.c */
int running_sums(const double* x, int n, int batches, double* sums, double* copies);
double block_sums(const double* x, int n, int block, double* sums);
void powers(const double* x, int n, int d, double* by_columns);
bool head(const double* x, int n, int m, double* y, const Sparse* scaling);
void horner(const double* x, int n, const double* coefficients, size_t d, double* y);

/* geometry.c */
void bounding_box(const Vector* points, int n, float* box);
float advance(Particle* particles, int n, float dt, float wall);
double path_length(const double (*corners)[2], int n);
void escape_times(const float* re, const float* im, int n, int limit, short* times);

/* integers.c */
void csr_product(const int* starts, const int* columns, const double* values, const double* x,
                 double* y, int rows, int width);
void transposed_product(const Sparse* a, const double* x, double* y);
uint64_t digest(const uint32_t* words, int n, uint32_t* masks, bool* has_zero);
void summarize(const int* values, const signed char* labels, int n, Group* groups, int k);
void classify(const char* text, int n, long* classes, unsigned char* shifted);

#ifdef __cplusplus
}
#endif

#endif
