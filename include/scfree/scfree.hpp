// The whole public API, except <scfree/mpi.hpp> and <scfree/translated.h>.
#pragma once

#include <scfree/array.hpp>
#include <scfree/batch.hpp>
#include <scfree/batch_options.hpp>
#include <scfree/block_function.hpp>
#include <scfree/block_operands.hpp>
#include <scfree/cluster.hpp>
#include <scfree/devices.hpp>
#include <scfree/error.hpp>
#include <scfree/function.hpp>
#include <scfree/grid.hpp>
#include <scfree/mesh.hpp>
#include <scfree/mesh_loops.hpp>
#include <scfree/mesh_options.hpp>
#include <scfree/options.hpp>
#include <scfree/parameters.hpp>
#include <scfree/range.hpp>
#include <scfree/reduce.hpp>
#include <scfree/reduce_options.hpp>
#include <scfree/report.hpp>
#include <scfree/runtime.hpp>
#include <scfree/shared.hpp>
#include <scfree/sweep.hpp>
#include <scfree/sweep_options.hpp>
#include <scfree/version.hpp>
