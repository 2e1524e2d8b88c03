#include "patterns/particles/fixed_case.hpp"

#include <scfree/detail/case_data.hpp>
#include <scfree/scfree.hpp>

namespace scfree::cases {
namespace {

SCFREE_FUNCTION(add_tags, (Ends<int> tag, Into<int> met), { met[0] += tag[0][0]; });

/// They lie on a lattice, so that no distance is near the radius. The second search finds them on
/// the device.
std::vector<double> run_particles(Runtime& runtime, int scale) {
  constexpr int side = 12;
  const Index count = Index{1501} * scale;
  const std::vector<float> layers = detail::whole_numbers<float>(count, side * scale);
  Particles particles(runtime, count);
  Nodes<float, 3> place(particles);
  const Nodes<int> tag(particles, detail::whole_numbers<int>(count, 1000));
  Nodes<int> met(particles);
  for (const int seed : {1, 2}) {
    std::vector<float> places = detail::whole_numbers<float>(3 * count, side, seed);
    for (Index i = 0; i < count; ++i) places[3 * i + 2] = layers[(i + seed) % count];
    place.assign(places);
    particles.connect(place, 1.5, {side, side, 1.0 * side * scale});
    over_edges(particles, add_tags, tag, met);
  }
  return detail::joined_results(met.gather());
}

}  // namespace
}  // namespace scfree::cases

const scfree::FixedCase scfree::detail::particles_case{"particles", cases::run_particles};
