scfree_add_test(algebra test_elementary.cpp LINK scfree_algebra)
