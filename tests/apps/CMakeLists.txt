add_subdirectory(cli)
add_subdirectory(io)
add_subdirectory(kmeans)
add_subdirectory(plot)
