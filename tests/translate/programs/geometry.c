#include <math.h>

#include "programs.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define FOR(i, count) for (int i = 0; i < (count); ++i)

static float larger(float a, float b) {
  if (a > b) return a;
  return b;
}

/* Widens `box`: the least x, y and z, and then the greatest. */
#pragma scfree arrays(points[n], box[6])
void bounding_box(const Vector* points, int n, float* box) {
  float* high = box + 3;
  FOR(i, n) {
    const Vector p = points[i];
    if (p.x < box[0]) box[0] = p.x;
    box[1] = fminf(box[1], p.y);
    box[2] = MIN(p.z, box[2]);
    if (high[0] <= p.x) high[0] = p.x;
    high[1] = fmax(p.y, high[1]);
    high[2] = larger(high[2], p.z);
  }
}

static Vector moved(Vector from, const Vector* by, float scale) {
  return (Vector){
      .x = from.x + scale * by->x, .y = from.y + scale * by->y, .z = from.z + scale * by->z};
}

static bool reflect(float* place, float* speed, float wall) {
  if (*place <= wall) return false;
  *place = 2 * wall - *place;
  *speed = -*speed;
  return true;
}

/* Returns the kinetic energy. */
#pragma scfree arrays(particles[n])
float advance(Particle* particles, int n, float dt, float wall) {
  float energy = 0;
  for (int i = 0; i < n; i++) {
    Particle* p = particles + i;
    p->position = moved(p->position, &p->velocity, dt);
    p->bounces += reflect(&p->position.x, &p->velocity.x, wall);
    energy += p->mass * (p->velocity.x * p->velocity.x + p->velocity.y * p->velocity.y) / 2;
  }
  return energy;
}

#pragma scfree arrays(corners[n])
double path_length(const double (*corners)[2], int n) {
  double length = 0;
  for (int i = 1; i < n; i++)
    length += hypot(corners[i][0] - corners[i - 1][0], corners[i][1] - corners[i - 1][1]);
  return length;
}

#pragma scfree arrays(re[n], im[n], times[n])
void escape_times(const float re[], const float im[], int n, int limit, short times[n]) {
  for (int i = 0; i != n; i += 1) {
    float x = 0, y = 0;
    int time = 0;
    do {
      const float new = x* x - y* y + re[i];
      y = 2 * x * y + im[i];
      x = new;
      if (x * x + y * y > 4) break;
    } while (++time < limit);
    times[i] = time;
  }
}
