find_package(nlohmann_json REQUIRED)
scfree_add_test(commands test_commands.cpp LINK nlohmann_json::nlohmann_json)
add_dependencies(test_commands scfree_cli example_histogram example_kmeans_step)
set_tests_properties(commands PROPERTIES ENVIRONMENT_MODIFICATION
  "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin;PATH=path_list_prepend:${PROJECT_BINARY_DIR}/apps/examples")
