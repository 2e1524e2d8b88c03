# The separated tensor transform, which the Coulomb solver applies.
scfree_add_solver(tensor factors.cpp fixed_case.cpp product_cpu.cpp transform.cpp transform_cpu.cpp
  KERNELS transform.cl)
