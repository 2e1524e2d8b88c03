# Meshes, particles and graphs in files.
