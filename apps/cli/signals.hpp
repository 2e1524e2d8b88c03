#pragma once

namespace scfree::cli {

/// From now on SIGINT, SIGTERM and SIGHUP remove unfinished outputs and then end the process as
/// they do by default, and a write beyond the file size limit fails instead of ending it. A signal
/// that the process was started to ignore stays ignored. Call it before any thread is started.
void watch_signals();

}  // namespace scfree::cli
