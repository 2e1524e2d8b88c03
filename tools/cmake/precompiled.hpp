// What most sources include. The project's own headers stay out: CMake makes system headers of
// these, which would silence their warnings.
#pragma once

// Unoptimized, fmt has GCC optimize it by a pragma. That leaves __OPTIMIZE__ defined, and Highway's
// intrinsics then do not compile.
#if !defined(__OPTIMIZE__)
#define FMT_GCC_PRAGMA(pragma)
#endif
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <vector>
