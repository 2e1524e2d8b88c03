// A ripple spreads over a pond whose edges wrap round.
#include <iostream>
#include <vector>

#include <scfree/scfree.hpp>

SCFREE_STENCIL(ripple, (Field<float> height, Field<float> before, Max<float> crest), {
  const Float around = height(-1, 0) + height(1, 0) + height(0, -1) + height(0, 1);
  next(height) = 2 * height() - before() + 0.25f * (around - 4 * height());
  next(before) = height();
  emit(crest, 0, next(height));
});

int main() {
  scfree::Runtime runtime;
  scfree::Grid<float> height(runtime, {1000, 1000});
  scfree::Grid<float> before(runtime, {1000, 1000});
  height.assign(std::vector{1.0f}, 500 * 1000 + 500);

  float crest = 0;
  scfree::sweep(runtime, ripple, {.steps = 300, .boundary = scfree::Boundary::periodic}, height,
                before, crest);
  std::cout << crest << '\n';
}
