# Standardizing, and the models that --save writes and scfree apply reads.
find_package(nlohmann_json REQUIRED)
add_library(scfree_model STATIC model.cpp model_file.cpp scaling.cpp)
target_link_libraries(scfree_model PUBLIC scfree_em scfree_kmeans scfree_pca
  PRIVATE scfree_algebra scfree_io nlohmann_json::nlohmann_json)
scfree_enable_warnings(scfree_model)
scfree_share_headers(scfree_model)
