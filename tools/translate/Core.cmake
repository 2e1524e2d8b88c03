# All of the translator that needs no libclang. The fuzzer builds it too.
set(sources
  analysis/accesses.cpp
  analysis/algebra.cpp
  analysis/arrays.cpp
  analysis/conflicts.cpp
  analysis/footprints.cpp
  analysis/guards.cpp
  analysis/lanes.cpp
  analysis/plan.cpp
  analysis/polynomial.cpp
  analysis/rows.cpp
  analysis/scalars.cpp
  analysis/updates.cpp
  emit/emitter.cpp
  emit/explain.cpp
  emit/names.cpp
  emit/printer.cpp
  emit/totals.cpp
  ir/expression.cpp
  ir/jumps.cpp
  ir/statement.cpp
  matlab/compile_loops.cpp
  matlab/compile_rows.cpp
  matlab/compile_statements.cpp
  matlab/compile_terms.cpp
  matlab/elementwise.cpp
  matlab/evaluate_functions.cpp
  matlab/evaluate_indexing.cpp
  matlab/evaluate_products.cpp
  matlab/evaluate_reductions.cpp
  matlab/evaluate_values.cpp
  matlab/lexer.cpp
  matlab/liveness.cpp
  matlab/parser.cpp
  matlab/pass_writer.cpp
  matlab/row_functions.cpp
  matlab/row_writer.cpp
  matlab/schedule.cpp
  matlab/serial.cpp
  matlab/shape.cpp
  matlab/term_parser.cpp
  matlab/translate_matlab.cpp)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
add_library(scfree_translator_core STATIC ${sources})
target_include_directories(scfree_translator_core PUBLIC "${CMAKE_CURRENT_LIST_DIR}")
target_link_libraries(scfree_translator_core PUBLIC fmt::fmt)
scfree_enable_warnings(scfree_translator_core)
scfree_share_headers(scfree_translator_core IDLE)
scfree_join_sources(scfree_translator_core)
