find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(xxhash REQUIRED libxxhash)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

# A policy registers itself.
file(GLOB policies RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS schedule/policies/*.cpp)
# By layer, from the bottom. Translated programs find their support code in the same library.
set(sources ${policies}
  base/atomic_file.cpp
  base/hash.cpp
  base/memory_limits.cpp
  base/node_share.cpp
  base/options.cpp
  base/parallel_for.cpp
  base/process.cpp
  base/processor.cpp
  base/range_set.cpp
  base/settings.cpp
  base/system_files.cpp
  schedule/claim_queue.cpp
  schedule/claims.cpp
  schedule/cost_model.cpp
  schedule/master.cpp
  schedule/policy.cpp
  schedule/work_pool.cpp
  schedule/worker_queue.cpp
  device/build_log.cpp
  device/capabilities.cpp
  device/compiler.cpp
  device/cpu_worker.cpp
  device/device.cpp
  device/discovery.cpp
  device/in_place_test.cpp
  device/live_memory.cpp
  device/live_test.cpp
  device/mailbox_bank.cpp
  device/mapped_memory.cpp
  device/opencl.cpp
  device/placement.cpp
  device/pocl.cpp
  device/program_cache.cpp
  device/scratch_random_state.cpp
  device/signal_handlers.cpp
  device/thread_pool.cpp
  device/verdicts.cpp
  memory/array_data.cpp
  memory/device_memory.cpp
  memory/host_budget.cpp
  memory/host_rows.cpp
  memory/mapped_mirror.cpp
  memory/pinned_buffer.cpp
  memory/staged_mirror.cpp
  memory/staging_ring.cpp
  memory/store.cpp
  cluster/communicator.cpp
  cluster/ranks.cpp
  report/json.cpp
  report/profiler.cpp
  report/trace.cpp
  workers/cpu_pool.cpp
  workers/device_pool.cpp
  codegen/block.cpp
  codegen/exact_sums.cpp
  codegen/failed_check.cpp
  codegen/kernel.cpp
  codegen/kernel_writer.cpp
  codegen/language_rules.cpp
  codegen/layout.cpp
  codegen/names.cpp
  codegen/opencl_text.cpp
  codegen/output_analysis.cpp
  codegen/parameters.cpp
  codegen/reproducible.cpp
  codegen/syntax.cpp
  codegen/totals.cpp
  codegen/totals_source.cpp
  codegen/user_text.cpp
  recovery/recovery_log.cpp
  recovery/row_backup.cpp
  recovery/saved_rows.cpp
  data/array_state.cpp
  data/execution_lock.cpp
  data/user_data.cpp
  engine/borders.cpp
  engine/compiled_kernel.cpp
  engine/context.cpp
  engine/cross_check.cpp
  engine/device_binding.cpp
  engine/device_selector.cpp
  engine/device_worker.cpp
  engine/executor.cpp
  engine/halo_exchange.cpp
  engine/kernel_fitter.cpp
  engine/load_balancer.cpp
  engine/loop.cpp
  engine/loop_totals.cpp
  engine/parameter_list.cpp
  engine/pass_runner.cpp
  engine/rank_speeds.cpp
  engine/row_division.cpp
  engine/shared_pool.cpp
  engine/trial.cpp
  engine/utility_kernels.cpp
  engine/verifier.cpp
  engine/worker_pipeline.cpp
  patterns/batch/batch_pipeline.cpp
  patterns/batch/dispatcher.cpp
  patterns/batch/host_workers.cpp
  patterns/batch/kind.cpp
  patterns/batch/kind_queue.cpp
  patterns/batch/staging_buffer.cpp
  patterns/batch/submit_queue.cpp
  patterns/batch/table_cache.cpp
  patterns/batch/task_memory.cpp
  patterns/mesh/block_layout.cpp
  patterns/mesh/ghosts.cpp
  patterns/mesh/lists.cpp
  patterns/mesh/mesh_execution.cpp
  patterns/mesh/mesh_loop.cpp
  patterns/mesh/mesh_sample.cpp
  patterns/mesh/mesh_source.cpp
  patterns/mesh/mesh_state.cpp
  patterns/mesh/mesh_values.cpp
  patterns/mesh/metis_call.cpp
  patterns/mesh/node_order.cpp
  patterns/mesh/planned_mesh.cpp
  patterns/mesh/rank_plan.cpp
  patterns/mesh/topology.cpp
  patterns/particles/cell_grid.cpp
  patterns/particles/cpu_search.cpp
  patterns/particles/device_search.cpp
  patterns/particles/migration_buffer.cpp
  patterns/particles/particle_mesh.cpp
  patterns/particles/particle_recovery.cpp
  patterns/particles/pencil_scan.cpp
  patterns/reduction/kernel_source.cpp
  patterns/reduction/reduce.cpp
  patterns/reduction/row_execution.cpp
  patterns/reduction/row_sample.cpp
  patterns/stencil/branch_explorer.cpp
  patterns/stencil/branch_text.cpp
  patterns/stencil/cpu_plan.cpp
  patterns/stencil/device_plan.cpp
  patterns/stencil/device_slab.cpp
  patterns/stencil/grid_data.cpp
  patterns/stencil/grid_sample.cpp
  patterns/stencil/rank_sweep.cpp
  patterns/stencil/slab.cpp
  patterns/stencil/stencil.cpp
  patterns/stencil/stencil_source.cpp
  patterns/stencil/sweep.cpp
  patterns/stencil/tile_sweeper.cpp
  patterns/stencil/tiling.cpp
  api/array.cpp
  api/batcher.cpp
  api/cluster.cpp
  api/devices.cpp
  api/grid.cpp
  api/mesh.cpp
  api/runtime.cpp
  ../tools/translate/support/agreement.cpp
  ../tools/translate/support/translated.cpp)
# These use the library as its users do.
set(fixed_cases
  engine/user_totals_case.cpp
  patterns/batch/fixed_case.cpp
  patterns/mesh/fixed_case.cpp
  patterns/particles/fixed_case.cpp
  patterns/reduction/fixed_case.cpp
  patterns/stencil/fixed_cases.cpp)
set(kernels
  ../cl_kernels/batch/batch.cl
  ../cl_kernels/common/atomic_combine.cl
  ../cl_kernels/common/checks.cl
  ../cl_kernels/common/elementary.cl
  ../cl_kernels/common/emit.cl
  ../cl_kernels/common/exact_totals.cl
  ../cl_kernels/common/fixed_point.cl
  ../cl_kernels/common/in_place_test.cl
  ../cl_kernels/common/live_test.cl
  ../cl_kernels/common/mailbox.cl
  ../cl_kernels/common/matrix.cl
  ../cl_kernels/common/matrix_f64.cl
  ../cl_kernels/common/operation.cl
  ../cl_kernels/common/pick_rows.cl
  ../cl_kernels/common/primitives.cl
  ../cl_kernels/common/rewritten.cl
  ../cl_kernels/common/rows.cl
  ../cl_kernels/common/table.cl
  ../cl_kernels/common/totals.cl
  ../cl_kernels/common/vocabulary.cl
  ../cl_kernels/common/workspace.cl
  ../cl_kernels/mesh/edge_loop.cl
  ../cl_kernels/mesh/mesh_rows.cl
  ../cl_kernels/mesh/node_loop.cl
  ../cl_kernels/particles/cells.cl
  ../cl_kernels/reduction/reduction.cl
  ../cl_kernels/stencil/stencil.cl
  ../cl_kernels/stencil/stencil_direct.cl
  ../cl_kernels/stencil/stencil_halo.cl
  ../cl_kernels/stencil/stencil_kernel.cl
  ../cl_kernels/stencil/stencil_line.cl
  ../cl_kernels/stencil/stencil_stream.cl
  ../cl_kernels/stencil/stencil_thread_tile.cl
  ../cl_kernels/stencil/stencil_view.cl)

function(add_objects name)
  add_library(${name} OBJECT ${sources} ${fixed_cases})
  target_compile_options(${name} PRIVATE -Wno-psabi)
  scfree_embed(${name} cl_kernels.hpp scfree::detail::cl_kernels ${kernels})
  scfree_enable_warnings(${name})
  scfree_join_sources(${name} WHOLE)
  # Nearly every source needs these, and parsing them is much of its time.
  if(NOT SCFREE_UNITY)
    target_precompile_headers(${name} PRIVATE
      device/opencl.hpp <fmt/format.h> <deque> <filesystem> <future> <map> <set> <span> <thread>)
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
  add_library(scfree_mpi MODULE cluster/mpi_communicator.cpp)
  set_target_properties(scfree_mpi PROPERTIES
    OUTPUT_NAME scfree-mpi-${PROJECT_VERSION} CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(scfree_mpi PRIVATE . ../include)
  target_link_libraries(scfree_mpi PRIVATE MPI::MPI_CXX fmt::fmt)
  scfree_enable_warnings(scfree_mpi)
  add_dependencies(scfree scfree_mpi)
  install(TARGETS scfree_mpi LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
set_source_files_properties(api/cluster.cpp cluster/communicator.cpp PROPERTIES
  COMPILE_DEFINITIONS SCFREE_MPI_MODULE="${mpi_module}")
