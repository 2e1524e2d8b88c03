// A small loop of each pattern. Each makes and destroys its own arrays, has an answer that depends
// on `seed`, and returns whether it got that answer. Any thread may call them.
#pragma once

#include <scfree/runtime.hpp>

namespace scfree::test {

bool reduces_rightly(Runtime& runtime, int seed);
bool sweeps_rightly(Runtime& runtime, int seed);
bool loops_over_edges_rightly(Runtime& runtime, int seed);
bool batches_rightly(Runtime& runtime, int seed);

constexpr int loops_a_round = 4;

/// Runs one of each for `rounds` seeds from `first`, and counts the wrong answers.
int wrong_answers(Runtime& runtime, int first, int rounds);

}  // namespace scfree::test
