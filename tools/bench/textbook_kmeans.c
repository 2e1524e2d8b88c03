#include <float.h>

/* Adds each point, a count and its squared distance to the five values of its nearest centre. */
#pragma scfree arrays(data[n * 3], cluster[k * 3], update[5 * k])
void kmeans_step(const float* data, const float* cluster, float* update, int k, int n) {
  for (int i = 0; i < n; i++) {
    const float* point = data + 3 * i;
    float least = FLT_MAX;
    int nearest = 0;
    for (int c = 0; c < k; c++) {
      float distance = 0;
      for (int j = 0; j < 3; j++) {
        const float difference = point[j] - cluster[3 * c + j];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        nearest = c;
      }
    }
    for (int j = 0; j < 3; j++) update[5 * nearest + j] += point[j];
    update[5 * nearest + 3] += 1;
    update[5 * nearest + 4] += least;
  }
}
