#pragma once

/// Marks a name that the shared library exports.
#define SCFREE_API __attribute__((visibility("default")))
