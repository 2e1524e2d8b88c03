scfree_add_test(plot test_pictures.cpp LINK scfree_plot rapidcheck)
