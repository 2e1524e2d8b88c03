// What differs between devices and transports, each fast path beside its portable twin. Every
// program starts with these definitions, as 0 or 1, and then this file:
//   SCFREE_F64, SCFREE_INT64_ATOMICS, SCFREE_PTX, SCFREE_MMA, SCFREE_MMA_F64   what the device has
//   SCFREE_LIVE, SCFREE_SVM   whether mailboxes are shared, and through SVM
//   SCFREE_NVIDIA   whether it has NVIDIA's compiler
//   SCFREE_SCOPED_ATOMICS   whether the language has C11's atomics

#pragma OPENCL FP_CONTRACT OFF
#if SCFREE_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#else
// Where doubles are only disabled, using one must fail as it does on a device that has none.
#define double this_device_has_no_f64
#endif
#if SCFREE_INT64_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

// Local memory and private arrays stay efficient only in code that is inlined into the kernel.
#define SCFREE_INLINE static inline __attribute__((always_inline))

// NVIDIA's own barrier needs a warp to arrive together, and its assembler (CUDA 13.0 and 13.2) can
// omit to bring one together after a loop that some of its items leave early. This barrier counts
// the items one by one.
#if SCFREE_NVIDIA
#define barrier(fences) __asm__ volatile("barrier.sync 0;" : : : "memory")
#endif

// Loads and stores of a word that the host uses at the same time.
#if SCFREE_SVM

#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_all_devices)
#define SCFREE_HOST_SCOPE memory_scope_all_svm_devices
#else
#define SCFREE_HOST_SCOPE memory_scope_device
#endif

SCFREE_INLINE uint scfree_load_acquire(__global uint* word) {
  return atomic_load_explicit((volatile __global atomic_uint*)word, memory_order_acquire,
                              SCFREE_HOST_SCOPE);
}

SCFREE_INLINE void scfree_store_release(__global uint* word, uint value) {
  atomic_store_explicit((volatile __global atomic_uint*)word, value, memory_order_release,
                        SCFREE_HOST_SCOPE);
}

#elif SCFREE_LIVE && SCFREE_PTX

SCFREE_INLINE uint scfree_load_acquire(__global uint* word) {
  uint value;
  __asm__ volatile("ld.acquire.sys.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

SCFREE_INLINE void scfree_store_release(__global uint* word, uint value) {
  __asm__ volatile("st.release.sys.global.u32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
}

#else

SCFREE_INLINE uint scfree_load_acquire(__global uint* word) {
  const uint value = *(volatile __global uint*)word;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  return value;
}

SCFREE_INLINE void scfree_store_release(__global uint* word, uint value) {
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  *(volatile __global uint*)word = value;
}

#endif

// Across a bus each of those waits for a round trip, which takes tens of microseconds behind
// copies. So two adjacent words can be acquired at once, the second no later than the first, and a
// word that publishes no data can be stored without waiting.
#if SCFREE_LIVE && SCFREE_PTX && !SCFREE_SVM

SCFREE_INLINE uint2 scfree_load_pair(__global uint* words) {
  ulong both;
  __asm__ volatile("ld.acquire.sys.global.u64 %0, [%1];" : "=l"(both) : "l"(words) : "memory");
  return as_uint2(both);
}

SCFREE_INLINE void scfree_signal(__global uint* word, uint value) {
  __asm__ volatile("st.relaxed.sys.global.u32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
}

#else

SCFREE_INLINE uint2 scfree_load_pair(__global uint* words) {
  const uint second = scfree_load_acquire(words + 1);
  return (uint2)(scfree_load_acquire(words), second);
}

SCFREE_INLINE void scfree_signal(__global uint* word, uint value) {
  scfree_store_release(word, value);
}

#endif

// A lock, which orders its holders' accesses to local and global memory. OpenCL 1.2 promises that
// only within a group.
#if SCFREE_SCOPED_ATOMICS

#define SCFREE_BOTH_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

SCFREE_INLINE bool scfree_try_lock(volatile __global uint* lock) {
  if (atomic_exchange_explicit((volatile __global atomic_uint*)lock, 1, memory_order_acquire,
                               memory_scope_device) != 0)
    return false;
  atomic_work_item_fence(SCFREE_BOTH_FENCES, memory_order_acquire, memory_scope_work_group);
  return true;
}

SCFREE_INLINE void scfree_unlock(volatile __global uint* lock) {
  atomic_work_item_fence(SCFREE_BOTH_FENCES, memory_order_release, memory_scope_work_group);
  atomic_store_explicit((volatile __global atomic_uint*)lock, 0, memory_order_release,
                        memory_scope_device);
}

#else

SCFREE_INLINE void scfree_lock_fence(void) {
#if SCFREE_PTX
  __asm__ volatile("fence.acq_rel.gpu;" : : : "memory");
#elif SCFREE_NVIDIA
  __asm__ volatile("membar.gl;" : : : "memory");
#else
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

SCFREE_INLINE bool scfree_try_lock(volatile __global uint* lock) {
  if (atomic_cmpxchg(lock, 0, 1) != 0) return false;
  scfree_lock_fence();
  return true;
}

SCFREE_INLINE void scfree_unlock(volatile __global uint* lock) {
  scfree_lock_fence();
  atomic_xchg(lock, 0);
}

#endif

// Waits between two polls, and returns how many polls' time that took. Hundreds of groups that poll
// often take the bus from the copies, so the pause grows with the time already `waited`.
SCFREE_INLINE uint scfree_pause(uint waited) {
#if SCFREE_PTX
  const uint length = 1 + min(waited / 4, 31u);
  __asm__ volatile("nanosleep.u32 %0;" : : "r"(2000 * length));
  return length;
#else
  return 1;
#endif
}

// Starts to bring a line to the cache that all groups share.
SCFREE_INLINE void scfree_prefetch(const __global void* address) {
#if SCFREE_PTX
  __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

// Reads a value that does not change and is not needed again, so that caches keep others.
SCFREE_INLINE int scfree_load_once(const __global int* address) {
#if SCFREE_PTX
  int value;
  __asm__("ld.global.cs.s32 %0, [%1];" : "=r"(value) : "l"(address));
  return value;
#else
  return *address;
#endif
}

// A warp is the items that can exchange registers. The portable twin is a warp of one.
#if SCFREE_PTX
#define SCFREE_WARP_SIZE 32
#else
#define SCFREE_WARP_SIZE 1
#endif

// The `value` of the item `distance` places further on in a full warp.
SCFREE_INLINE uint scfree_shuffle_down(uint value, uint distance) {
#if SCFREE_PTX
  __asm__ volatile("shfl.sync.down.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(value) : "r"(distance));
#endif
  return value;
}

// Atomic addition of doubles. Its portable twin is the compare-and-swap in atomic_combine.cl.
#define SCFREE_F64_ATOMICS (SCFREE_PTX && SCFREE_F64)
#if SCFREE_F64_ATOMICS

SCFREE_INLINE void scfree_atomic_add_f64_local(volatile __local double* total, double value) {
  __asm__ volatile("red.shared.add.f64 [%0], %1;" : : "r"((uint)(size_t)total), "d"(value));
}

SCFREE_INLINE void scfree_atomic_add_f64_global(volatile __global double* total, double value) {
  __asm__ volatile("red.global.add.f64 [%0], %1;" : : "l"(total), "d"(value));
}

#endif
