// A few calls of each pattern, in which values stay on devices from call to call, and in which a
// call that is lost or repeated changes the answer. Each compares that with a serial loop's.
#pragma once

#include <scfree/runtime.hpp>

namespace scfree::test {

bool chains_reductions(Runtime& runtime);
bool updates_in_place(Runtime& runtime);
bool chains_sweeps(Runtime& runtime);
bool chains_mesh_loops(Runtime& runtime);
bool moves_particles(Runtime& runtime);
bool runs_each_task_once(Runtime& runtime);

}  // namespace scfree::test
