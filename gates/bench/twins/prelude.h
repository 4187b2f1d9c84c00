// Each twin takes a slice as a pointer and a length. Lengths and indices have
// the target's own width, so that wasm32 does not pay for 64-bit ones. Like Go
// slices, the pointers may overlap: none is declared restrict.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef ptrdiff_t isize;

#define SLICE(type, name) type *name, isize name##_len
