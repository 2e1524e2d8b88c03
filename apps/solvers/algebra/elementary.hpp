// Elementary functions for the solvers' work between loops. The C library picks its own by the
// processor, and their last bits differ; these are the same everywhere, and within two places.
#pragma once

namespace scfree::algebra {

double logarithm(double x);

struct Direction {
  double cosine;
  double sine;
};

/// Of a finite angle, of which a full circle is 1.
Direction direction_at(double turns);

}  // namespace scfree::algebra
