find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(xxhash REQUIRED libxxhash)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

set(sources
  cluster/cluster.cpp
  cluster/ranks.cpp
  cluster/wire.cpp
  device/build_log.cpp
  device/compiler.cpp
  device/cpu_worker.cpp
  device/device.cpp
  device/discovery.cpp
  device/hash.cpp
  device/live_memory.cpp
  device/live_test.cpp
  device/mailbox_bank.cpp
  device/memory_limits.cpp
  device/node_share.cpp
  device/opencl.cpp
  device/options.cpp
  device/placement.cpp
  device/pocl.cpp
  device/process.cpp
  device/processor.cpp
  device/program_cache.cpp
  device/scratch_random_state.cpp
  device/settings.cpp
  device/signal_handlers.cpp
  device/system_files.cpp
  device/thread_pool.cpp
  memory/array_data.cpp
  memory/device_memory.cpp
  memory/host_budget.cpp
  memory/mapped_mirror.cpp
  memory/pinned_buffer.cpp
  memory/staged_mirror.cpp
  memory/staging_ring.cpp
  memory/store.cpp
  patterns/array_state.cpp
  patterns/batch/batcher.cpp
  patterns/batch/claims.cpp
  patterns/batch/conveyor.cpp
  patterns/batch/dispatcher.cpp
  patterns/batch/hands.cpp
  patterns/batch/intake.cpp
  patterns/batch/kind.cpp
  patterns/batch/line.cpp
  patterns/batch/table_cache.cpp
  patterns/batch/task_memory.cpp
  patterns/batch/tray.cpp
  patterns/core_plan.cpp
  patterns/device_list.cpp
  patterns/device_worker.cpp
  patterns/function/block.cpp
  patterns/function/exact_sums.cpp
  patterns/function/failed_check.cpp
  patterns/function/kernel_id.cpp
  patterns/function/kernel_writer.cpp
  patterns/function/language_rules.cpp
  patterns/function/layout.cpp
  patterns/function/loop_totals.cpp
  patterns/function/names.cpp
  patterns/function/opencl_text.cpp
  patterns/function/output_analysis.cpp
  patterns/function/parameters.cpp
  patterns/function/reproducible.cpp
  patterns/function/syntax.cpp
  patterns/function/totals.cpp
  patterns/function/totals_source.cpp
  patterns/function/user_text.cpp
  patterns/history/history.cpp
  patterns/history/keeping.cpp
  patterns/history/logged_loop.cpp
  patterns/irregular/chores.cpp
  patterns/irregular/ghosts.cpp
  patterns/irregular/lease.cpp
  patterns/irregular/lists.cpp
  patterns/irregular/mesh_job.cpp
  patterns/irregular/mesh_pass.cpp
  patterns/irregular/mesh_source.cpp
  patterns/irregular/mesh_state.cpp
  patterns/irregular/mesh_values.cpp
  patterns/irregular/metis_call.cpp
  patterns/irregular/node_order.cpp
  patterns/irregular/particles/cell_grid.cpp
  patterns/irregular/particles/cpu_search.cpp
  patterns/irregular/particles/device_search.cpp
  patterns/irregular/particles/parcels.cpp
  patterns/irregular/particles/particle_history.cpp
  patterns/irregular/particles/particle_mesh.cpp
  patterns/irregular/particles/pencil_scan.cpp
  patterns/irregular/planned_mesh.cpp
  patterns/irregular/rank_plan.cpp
  patterns/irregular/seating.cpp
  patterns/irregular/shares.cpp
  patterns/irregular/shift.cpp
  patterns/irregular/topology.cpp
  patterns/irregular/untyped_mesh.cpp
  patterns/machine.cpp
  patterns/pass.cpp
  patterns/recruiter.cpp
  patterns/reduction/kernel_source.cpp
  patterns/reduction/reduce.cpp
  patterns/reduction/reduction_job.cpp
  patterns/reduction/row_backup.cpp
  patterns/runtime.cpp
  patterns/slot_kernel.cpp
  patterns/spread.cpp
  patterns/stencil/balance.cpp
  patterns/stencil/branch_explorer.cpp
  patterns/stencil/branch_text.cpp
  patterns/stencil/cpu_plan.cpp
  patterns/stencil/cpu_slab.cpp
  patterns/stencil/device_plan.cpp
  patterns/stencil/device_slab.cpp
  patterns/stencil/grid_data.cpp
  patterns/stencil/halos.cpp
  patterns/stencil/layer_exchange.cpp
  patterns/stencil/rank_sweep.cpp
  patterns/stencil/slab.cpp
  patterns/stencil/stencil.cpp
  patterns/stencil/stencil_source.cpp
  patterns/stencil/sweep.cpp
  patterns/stencil/tile_sweeper.cpp
  patterns/stencil/tiling.cpp
  patterns/stencil/untyped_grid.cpp
  patterns/team.cpp
  patterns/untyped_array.cpp
  report/journal.cpp
  report/json.cpp
  report/trace.cpp
  schedule/adaptive_policy.cpp
  schedule/backlog.cpp
  schedule/claim_queue.cpp
  schedule/cost_model.cpp
  schedule/crew.cpp
  schedule/master.cpp
  schedule/policy.cpp
  schedule/range_set.cpp
  schedule/static_policy.cpp
  translated/agreement.cpp
  translated/translated.cpp)
set(kernels
  ../cl_kernels/atomic_combine.cl
  ../cl_kernels/batch.cl
  ../cl_kernels/cells.cl
  ../cl_kernels/checks.cl
  ../cl_kernels/edge_loop.cl
  ../cl_kernels/elementary.cl
  ../cl_kernels/emit.cl
  ../cl_kernels/exact_totals.cl
  ../cl_kernels/fixed_point.cl
  ../cl_kernels/live_test.cl
  ../cl_kernels/mailbox.cl
  ../cl_kernels/matrix.cl
  ../cl_kernels/matrix_f64.cl
  ../cl_kernels/mesh_rows.cl
  ../cl_kernels/node_loop.cl
  ../cl_kernels/operation.cl
  ../cl_kernels/pick_rows.cl
  ../cl_kernels/primitives.cl
  ../cl_kernels/reduction.cl
  ../cl_kernels/rewritten.cl
  ../cl_kernels/rows.cl
  ../cl_kernels/stencil.cl
  ../cl_kernels/stencil_direct.cl
  ../cl_kernels/stencil_kernel.cl
  ../cl_kernels/stencil_line.cl
  ../cl_kernels/stencil_rim.cl
  ../cl_kernels/stencil_seat.cl
  ../cl_kernels/stencil_stream.cl
  ../cl_kernels/stencil_view.cl
  ../cl_kernels/table.cl
  ../cl_kernels/totals.cl
  ../cl_kernels/vocabulary.cl
  ../cl_kernels/workspace.cl)

function(add_objects name)
  add_library(${name} OBJECT ${sources})
  scfree_embed(${name} cl_kernels.hpp scfree::detail::cl_kernels ${kernels})
  scfree_enable_warnings(${name})
  scfree_join_sources(${name} WHOLE EXCEPT patterns/stencil/device_plan.cpp)
  # Nearly every source needs these, and parsing them is much of its time.
  if(NOT SCFREE_UNITY)
    target_precompile_headers(${name} PRIVATE
      device/opencl.hpp <fmt/format.h> <any> <deque> <filesystem> <future> <map> <set> <span> <thread>)
  endif()
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${name} PUBLIC . ../include)
  target_link_libraries(${name} PUBLIC OpenCL::OpenCL PkgConfig::hwloc fmt::fmt Threads::Threads)
  target_link_libraries(${name} PRIVATE nlohmann_json::nlohmann_json)
  target_link_libraries(${name} PUBLIC ${METIS_LIBRARY} ${CMAKE_DL_LIBS})
  target_include_directories(${name} SYSTEM PRIVATE ${METIS_INCLUDE_DIR} ${xxhash_INCLUDE_DIRS})
endfunction()

add_objects(scfree_objects)

add_library(scfree SHARED)
add_library(scfree::scfree ALIAS scfree)
# Options and reports gain fields between minor versions, so programs must then be built again.
set_target_properties(scfree PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(scfree PRIVATE scfree_objects)
target_link_options(scfree PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(scfree PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(scfree PUBLIC cxx_std_20)
# Lanes pass by value only between inlined functions, so GCC's notes on their ABI are noise.
target_compile_options(scfree INTERFACE -Wno-psabi)
target_compile_options(scfree INTERFACE $<$<COMPILE_LANGUAGE:CXX>:${scfree_rounding_option}>)
target_include_directories(scfree INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# Tests link these two.
if(SCFREE_SANITIZE AND BUILD_TESTING)
  add_objects(scfree_checked_objects)
  scfree_check_memory(scfree_checked_objects -O1)
  add_library(scfree_checked SHARED)
  target_link_libraries(scfree_checked PRIVATE scfree_checked_objects)
  target_link_options(scfree_checked INTERFACE -fsanitize=address,undefined)
  target_compile_options(scfree_checked INTERFACE -Wno-psabi)
  target_include_directories(scfree_checked INTERFACE ../include)
  add_dependencies(scfree_checked scfree)
  add_library(scfree::tested ALIAS scfree_checked)
  add_library(scfree::tested_objects ALIAS scfree_checked_objects)

  # ThreadSanitizer excludes the others.
  add_objects(scfree_raced_objects)
  scfree_check_races(scfree_raced_objects)
else()
  add_library(scfree::tested ALIAS scfree)
  add_library(scfree::tested_objects ALIAS scfree_objects)
endif()

# The library loads this module, from its own folder, only when it runs on ranks.
set(mpi_module "")
if(SCFREE_MPI)
  set(mpi_module libscfree-mpi-${PROJECT_VERSION}.so)
  add_library(scfree_mpi MODULE cluster/mpi_wire.cpp)
  set_target_properties(scfree_mpi PROPERTIES
    OUTPUT_NAME scfree-mpi-${PROJECT_VERSION} CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(scfree_mpi PRIVATE . ../include)
  target_link_libraries(scfree_mpi PRIVATE MPI::MPI_CXX fmt::fmt)
  scfree_enable_warnings(scfree_mpi)
  add_dependencies(scfree scfree_mpi)
  install(TARGETS scfree_mpi LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
set_source_files_properties(cluster/cluster.cpp cluster/wire.cpp PROPERTIES
  COMPILE_DEFINITIONS SCFREE_MPI_MODULE="${mpi_module}")
