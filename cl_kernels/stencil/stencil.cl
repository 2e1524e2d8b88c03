// What the stencil skeletons share. After it come stencil_view.cl, the user's function, one of
// stencil_stream.cl, stencil_line.cl and stencil_direct.cl, and stencil_kernel.cl. The host
// defines:
//   SCFREE_SKELETON                         which of the three
//   SCFREE_DIMENSIONS, SCFREE_RADIUS        of the grid and the sweep
//   SCFREE_REACH_Z, _Y, _X                  how far the function reads; the axes are those of
//                                           runtime/patterns/stencil/grid_shape.hpp
//   SCFREE_FIXED, _CLAMP, _PERIODIC         the boundary, as 0 or 1
//   SCFREE_DEPTH                            the most steps in a pass
//   SCFREE_ON_GPU, SCFREE_EMITS             0 on a CPU; 0 if the function has no reduction
//   SCFREE_EACH_FIELD(action)               action(type, member) for each field,
//   SCFREE_EACH_UPDATED(action)             for those that are updated,
//   SCFREE_EACH_SIDEWAYS(action)            and for those that are read along y or x
//   SCFREE_DECLARED, SCFREE_NAMES           the function's parameters that are no fields

#define SCFREE_STREAM 0
#define SCFREE_LINE 1
#define SCFREE_DIRECT 2

// Registers cannot be indexed, so loops over them unroll. A CPU's compiler would only take long.
#if SCFREE_ON_GPU
#define SCFREE_UNROLL _Pragma("unroll")
#else
#define SCFREE_UNROLL
#endif

#if SCFREE_DIMENSIONS == 1
typedef long ScfreeLayer;
#else
typedef int ScfreeLayer;
#endif

// A launch's work; `KernelSweep` in runtime/patterns/stencil/stencil_source.hpp has the same
// layout.
typedef struct {
  long extent_z;
  long readable_begin;  // The layers that the buffers have.
  long readable_end;
  long layers_begin;  // The tiling.
  long layers_end;
  long run;
  long stride;
  int columns;
  int across;  // Columns along x.
  int extent_y;
  int extent_x;
  int steps;
  int emits;
} ScfreeSweep;

// The value of every field in one cell. The compiler drops what the function does not read.
#define SCFREE_MEMBER(type, member) type member;
typedef struct {
  SCFREE_EACH_FIELD(SCFREE_MEMBER)
} ScfreeCell;

// Where each field's cell 0 would be.
#define SCFREE_SOURCE(type, member) const __global type* from_##member;
#define SCFREE_TARGET(type, member) __global type* to_##member;
typedef struct {
  SCFREE_EACH_FIELD(SCFREE_SOURCE)
  SCFREE_EACH_UPDATED(SCFREE_TARGET)
} ScfreeGrids;

// The cell that the function runs on. Its coordinates may lie beyond a periodic edge.
typedef struct {
  ScfreeLayer z;
  int y;
  int x;
  bool emits;
} ScfreeSite;

typedef struct {
  ScfreeLayer begin;
  ScfreeLayer end;
} ScfreeLayers;

SCFREE_INLINE ScfreeLayers scfree_tile_layers(const ScfreeSweep sweep, uint tile) {
  const long begin = sweep.layers_begin + tile / sweep.columns * sweep.stride;
  const ScfreeLayers layers = {begin, min(sweep.layers_end, begin + sweep.run)};
  return layers;
}

SCFREE_INLINE ScfreeLayer scfree_wrap(ScfreeLayer index, ScfreeLayer extent) {
  return index >= 0 && index < extent ? index : (index % extent + extent) % extent;
}

// The index within a layer that holds the value for `index`.
SCFREE_INLINE int scfree_within(int index, int extent) {
  return SCFREE_PERIODIC ? scfree_wrap(index, extent) : clamp(index, 0, extent - 1);
}

// The number of the first cell of the layer that holds the values for `z`. Buffers lack a periodic
// halo only if they have the whole grid; any other layer that they lack does not matter.
SCFREE_INLINE long scfree_layer_start(const ScfreeSweep sweep, ScfreeLayer z) {
  const ScfreeLayer begin = sweep.readable_begin;
  const ScfreeLayer end = sweep.readable_end;
  if (SCFREE_PERIODIC && (z < begin || z >= end)) z = scfree_wrap(z, sweep.extent_z);
  return (long)clamp(z, begin, end - 1) * (sweep.extent_y * sweep.extent_x);
}

// Whether the function is called at `index` of an axis that a grid of `dimensions` or more has.
SCFREE_INLINE bool scfree_is_inner(ScfreeLayer index, ScfreeLayer extent, int dimensions) {
  return !SCFREE_FIXED || SCFREE_DIMENSIONS < dimensions ||
         (index >= SCFREE_RADIUS && index < extent - SCFREE_RADIUS);
}

SCFREE_INLINE ScfreeCell scfree_load_cell(const ScfreeGrids grids, long index) {
  ScfreeCell cell;
#define SCFREE_LOAD(type, member) cell.member = grids.from_##member[index];
  SCFREE_EACH_FIELD(SCFREE_LOAD)
  return cell;
}

SCFREE_INLINE void scfree_store_cell(const ScfreeGrids grids, long index, ScfreeCell cell) {
#define SCFREE_STORE(type, member) grids.to_##member[index] = cell.member;
  SCFREE_EACH_UPDATED(SCFREE_STORE)
}

SCFREE_INLINE long scfree_extent(const ScfreeSweep sweep, int axis) {
  return axis == 0                       ? sweep.extent_z
         : axis == SCFREE_DIMENSIONS - 1 ? sweep.extent_x
                                         : sweep.extent_y;
}

SCFREE_INLINE long scfree_coordinate(const ScfreeSweep sweep, ScfreeSite site, int axis) {
  const ScfreeLayer index = axis == 0 ? site.z : axis == SCFREE_DIMENSIONS - 1 ? site.x : site.y;
  return SCFREE_PERIODIC ? scfree_wrap(index, scfree_extent(sweep, axis)) : index;
}

// What the host makes of a field's name with 0 to 3 offsets.
#define SCFREE_READ_0(member) scfree_read(scfree_cells, scfree_view, 0, 0, 0).member
#define SCFREE_READ_1(member, z) scfree_read(scfree_cells, scfree_view, z, 0, 0).member
#define SCFREE_READ_2(member, z, x) scfree_read(scfree_cells, scfree_view, z, 0, x).member
#define SCFREE_READ_3(member, z, y, x) scfree_read(scfree_cells, scfree_view, z, y, x).member

// The names of include/scfree/detail/neighbourhood.hpp.
#define next(field) (scfree_next->scfree_member_##field)
#define radius(field) SCFREE_RADIUS
#define extent(field, axis) scfree_extent(scfree_sweep, axis)
#define coordinate(field, axis) scfree_coordinate(scfree_sweep, scfree_site, axis)

#undef SCFREE_EMITS_NOW
#define SCFREE_EMITS_NOW scfree_site.emits

// What the skeletons pass on from the kernel to the function.
#define SCFREE_USER_PARAMETERS , ScfreeChecks* checks SCFREE_DECLARED
#define SCFREE_USER_ARGUMENTS , checks SCFREE_NAMES

// Updates `cell`. Unless that `is_own`, it is in a tile's halo, and may have any values around it.
#define SCFREE_UPDATE(site, cells, view, cell, is_own)                     \
  {                                                                        \
    checks->is_live = is_own;                                              \
    checks->has_failed = false;                                            \
    scfree_function(sweep, site, cells, view, &cell, checks SCFREE_NAMES); \
  }
