// The layout of shape.hpp, for the kernels. The host defines FULL, TILE, PEAK_AT and SUMS_AT;
// and FRAMED, for a pass that may come with a frame.

#define WIDTH columns(points)
#define COMPONENTS rows(model)
#define TILES CEIL_DIV(WIDTH, TILE)
#define PADDED (TILES * TILE)
#define MODEL(component, place) model[(uint)(component)*columns(model) + (place)]

#define ON_MATRIX_UNITS (FRAMED && SCFREE_F64 && SCFREE_MMA_F64 && SCFREE_GROUP_SIZE == 256)
