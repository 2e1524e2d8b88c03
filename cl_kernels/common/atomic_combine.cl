// totals[key] = totals[key] op total, atomically. The host includes this file for local and for
// global memory, with the definitions of operation.cl and:
//   SPACE, IN_SPACE(name)   the address space, and an OWN name that carries it
//   ATOMIC_ADD_F64          that primitive for the space
//   GROUP_OFFSET            spreads the locks of different groups' local totals; 0 for global
//   IS_CROWDED              whether a thousand groups may come to one total at once
//   METHOD                   one of the SCFREE_BY_ constants

// OpenCL 1.2 has no atomic load or store, so aligned volatile ones stand for them. A race detector
// knows neither that nor our locks, and gets the slower spelling that it accepts.
#ifdef SCFREE_DETECTS_RACES
#define LOAD_32(word) atomic_or(word, 0)
#define LOAD_64(word) atom_add(word, 0)
#define STORE_32(word, value) atomic_xchg(word, value)
#else
#define LOAD_32(word) (*(word))
#define LOAD_64(word) (*(word))
#define STORE_32(word, value) (*(word) = (value))
#endif

#if METHOD == SCFREE_BY_FLOAT_PAIR
// Returns the old value.
SCFREE_INLINE float IN_SPACE(atomic_add)(volatile SPACE uint* total, float value) {
  for (uint old = LOAD_32(total);;) {
    const uint seen = atomic_cmpxchg(total, old, as_uint(as_float(old) + value));
    if (seen == old) return as_float(old);
    old = seen;
  }
}
#endif

SCFREE_INLINE void IN_SPACE(atomic_combine)(SPACE TOTAL* totals, long key, TOTAL total,
                                            __global ScfreeWorkspace* workspace) {
  volatile SPACE uint* words = (volatile SPACE uint*)(totals + key);

#if METHOD == SCFREE_BY_CARRY
  const uint low = (uint)total;
  const uint carry = atomic_add(words, low) > ~low;
  const uint high = (uint)((ulong)total >> 32) + carry;
  if (high != 0) atomic_add(words + 1, high);

#elif METHOD == SCFREE_BY_FLOAT_PAIR
  // What the high float's addition loses goes to the low float. Before that grows enough to lose
  // much itself, it is taken out and added again from the top.
  const float largest_low = 0x1p-20f;
  for (;;) {
    const float2 high = scfree_two_sum(IN_SPACE(atomic_add)(words, total.x), total.x);
    const float lost = high.y + total.y;
    if (lost == 0.0f) return;
    const float low = IN_SPACE(atomic_add)(words + 1, lost) + lost;
    if (!(fabs(low) > fabs(high.x) * largest_low)) return;
    total = (float2)(as_float(atomic_xchg(words + 1, 0)), 0.0f);
  }

#elif METHOD == SCFREE_BY_F64_ADD
  ATOMIC_ADD_F64(totals + key, total);

#elif METHOD == SCFREE_BY_SWAP
#if TOTAL_WORDS == 1
  typedef uint Word;
#define LOAD LOAD_32
#define SWAP atomic_cmpxchg
#define EXCHANGE atomic_xchg
#else
  typedef ulong Word;
#define LOAD LOAD_64
#define SWAP atom_cmpxchg
#define EXCHANGE atom_xchg
#endif
  union {
    Word word;
    TOTAL total;
  } old, combined, none;
  volatile SPACE Word* const word = (volatile SPACE Word*)words;
  old.word = LOAD(word);
  do {
    combined.total = OWN(combine)(old.total, total);
    if (combined.word == old.word) return;
    const Word seen = SWAP(word, old.word, combined.word);
    if (seen == old.word) return;
    old.word = seen;
  } while (!IS_CROWDED);
  // Of all that compare and swap, one succeeds in each round trip. So those that have lost take the
  // total out, and put it back with their own. Whoever then finds another's there goes on with
  // that.
  none.total = OWN(identity)();
  for (combined.total = total; combined.word != none.word;) {
    old.word = EXCHANGE(word, none.word);
    combined.total = OWN(combine)(old.total, combined.total);
    combined.word = EXCHANGE(word, combined.word);
  }
#undef LOAD
#undef SWAP
#undef EXCHANGE

#else
  // The holder finishes inside the loop's body, so items that run in lockstep cannot deadlock.
  volatile __global uint* lock = workspace->locks + (uint)(key + GROUP_OFFSET) % SCFREE_LOCK_COUNT;
  bool done = false;
  for (uint tries = 0; !done && tries < SCFREE_LOCK_TRIES; ++tries) {
    if (LOAD_32(lock) == 0 && scfree_try_lock(lock)) {
      OWN(Bits) bits;
      for (int word = 0; word < TOTAL_WORDS; ++word) bits.words[word] = LOAD_32(words + word);
      bits.total = OWN(combine)(bits.total, total);
      for (int word = 0; word < TOTAL_WORDS; ++word) STORE_32(words + word, bits.words[word]);
      scfree_unlock(lock);
      done = true;
    }
  }
  if (!done) scfree_report_fault(workspace, SCFREE_LOCK_TIMED_OUT, key);
#endif
}

#undef LOAD_32
#undef LOAD_64
#undef STORE_32
