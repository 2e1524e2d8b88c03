// Row i of `to` becomes row rows[i] of `from`. There is an item for each word of `to`.
__kernel void pick_rows(const __global uint* restrict from, const __global int* restrict rows,
                        __global uint* restrict to, long items, uint row_words) {
  const long item = get_global_id(0);
  if (item >= items) return;
  // A GPU divides 32 bits several times as fast as 64.
  const long row = items <= UINT_MAX ? (uint)item / row_words : item / row_words;
  to[item] = from[(long)rows[row] * row_words + (item - row * row_words)];
}
