find_package(hwy REQUIRED)

add_subdirectory(cli)
add_subdirectory(em)
add_subdirectory(io)
add_subdirectory(kmeans)
add_subdirectory(pca)
add_subdirectory(plot)
add_subdirectory(euler)
