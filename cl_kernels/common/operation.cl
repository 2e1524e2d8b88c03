// One reduction object's operation. The host includes this file, atomic_combine.cl and totals.cl
// once for each object, with:
//   OWN(name)                    a name that is the object's own
//   VALUE, TOTAL, TOTAL_WORDS    what is emitted, what it accumulates in, and that type's size
//   WIDEN(value), COMBINE(a, b)  a value as a total, and the operation
//   IDENTITY_WORDS               the identity's bits

typedef union {
  uint words[TOTAL_WORDS];
  TOTAL total;
} OWN(Bits);

SCFREE_INLINE TOTAL OWN(identity)(void) {
  const OWN(Bits) bits = {{IDENTITY_WORDS}};
  return bits.total;
}

SCFREE_INLINE TOTAL OWN(combine)(TOTAL a, TOTAL b) { return COMBINE(a, b); }

SCFREE_INLINE bool OWN(same_bits)(TOTAL a, TOTAL b) {
  OWN(Bits) left;
  OWN(Bits) right;
  left.total = a;
  right.total = b;
  bool same = true;
  for (int word = 0; word < TOTAL_WORDS; ++word) same &= left.words[word] == right.words[word];
  return same;
}

// Combines a warp's totals. Its first item gets the result, and the others the identity.
SCFREE_INLINE TOTAL OWN(combine_warp)(TOTAL total) {
#if SCFREE_WARP_SIZE > 1 && SCFREE_GROUP_SIZE % SCFREE_WARP_SIZE == 0
  for (uint distance = SCFREE_WARP_SIZE / 2; distance > 0; distance /= 2) {
    OWN(Bits) other;
    other.total = total;
    for (int word = 0; word < TOTAL_WORDS; ++word) {
      other.words[word] = scfree_shuffle_down(other.words[word], distance);
    }
    total = OWN(combine)(total, other.total);
  }
  if (get_local_id(0) % SCFREE_WARP_SIZE != 0) return OWN(identity)();
#endif
  return total;
}
