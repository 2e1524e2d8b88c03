#pragma once

#include <array>

#include <scfree/runtime.hpp>

/// What a block function, a stencil, a loop over nodes and a task each make of a 1.
using Products = std::array<int, 4>;
using Multiply = void(scfree::Runtime& runtime, Products& products);
