#pragma once

/// The release that these headers belong to. The build reads its own version from here.
#define SCFREE_VERSION_MAJOR 0
#define SCFREE_VERSION_MINOR 1
#define SCFREE_VERSION_PATCH 0
