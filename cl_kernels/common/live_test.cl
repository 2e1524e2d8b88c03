// The kernel's half of the test in runtime/device/live_test.cpp.

#define FROM_HOST 0
#define FROM_KERNEL 16

#define GREETING 1
#define REPLY 2
#define COPY_DONE 3

SCFREE_INLINE bool host_reaches(__global uint* exchange, uint step, uint polls) {
  for (uint poll = 0; poll < polls; ++poll) {
    if (scfree_load_acquire(exchange + FROM_HOST) >= step) return true;
    scfree_pause(0);
  }
  return false;
}

__kernel void live_test(__global uint* exchange, __global uint* target, uint polls) {
  // Reading the target first leaves its old value in every cache that could go stale.
  scfree_store_release(exchange + FROM_KERNEL, GREETING + *target);
  if (!host_reaches(exchange, REPLY, polls)) return;
  scfree_store_release(exchange + FROM_KERNEL, REPLY);
  if (!host_reaches(exchange, COPY_DONE, polls)) return;
  scfree_store_release(exchange + FROM_KERNEL, *target);
}
