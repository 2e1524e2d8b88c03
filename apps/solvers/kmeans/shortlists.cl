// The search of assign.cl over the lists of shortlists.hpp. The host defines its LABEL_BITS and
// LABELS_A_WORD, and CENTRES as 1.

enum { CORNER, DENSITY, CELLS };
#define CROWDED ULONG_MAX

// The point's cell, or -1 if it is outside the grid.
SCFREE_INLINE int cell_of(SCFREE_PARAMETERS, const Point* point) {
  int cell = 0;
  bool inside = true;
  EACH_COLUMN(j) {
    const real place = (point->coordinates[j] - at(frame, CORNER, j)) * at(frame, DENSITY, j);
    inside = inside && place >= 0 && place < at(frame, CELLS, j);
    cell = cell * (int)at(frame, CELLS, j) + (int)select(inside, place, 0);
  }
  return select(inside, cell, -1);
}

SCFREE_INLINE uint first_label(ulong word) { return (uint)word & ((1U << LABEL_BITS) - 1); }

SCFREE_INLINE void try_list(SCFREE_PARAMETERS, Point* point, int cell, ulong word) {
  IN_TURN(next_word, rows(lists)) {
    EACH(i, LABELS_A_WORD) {
      try_centres(SCFREE_ARGUMENTS, point, first_label(word >> i * LABEL_BITS));
      if (i + 1 < LABELS_A_WORD && word >> (i + 1) * LABEL_BITS == 0) return;
    }
    word = lists[(uint)min(next_word + 1, rows(lists) - 1) * columns(lists) + cell];
    if (word == 0) return;
  }
}

SCFREE_INLINE void find_nearest(SCFREE_PARAMETERS, Point* tile) {
  int cells[POINTS];
  ulong words[POINTS];
  EACH(p, POINTS) {
    cells[p] = cell_of(SCFREE_ARGUMENTS, &tile[p]);
    words[p] = select(cells[p] < 0, CROWDED, lists[cells[p]]);
  }
  EACH(p, POINTS) {
    if (words[p] != CROWDED) {
      try_list(SCFREE_ARGUMENTS, &tile[p], cells[p], words[p]);
    } else {
      IN_TURN(c, CLUSTERS) try_centres(SCFREE_ARGUMENTS, &tile[p], c);
    }
  }
}
