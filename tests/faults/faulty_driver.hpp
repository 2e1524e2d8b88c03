// Stands between the library and OpenCL, and fails the call that it is told to. Preloaded, it takes
// its plan from FAULTY_CALL and FAULTY_FOR_GOOD; with FAULTY_DENORMALS, devices say they have none.
#pragma once

namespace scfree::test {

/// Counts calls from 0 again, and fails that of `number`; with `for_good`, all later ones too.
void fail_call(long number, bool for_good);
/// Returns the name of the call that failed first, or null, and fails no more.
const char* stop_failing();

}  // namespace scfree::test
