find_package(hwy REQUIRED)

add_subdirectory(io)
add_subdirectory(kmeans)
