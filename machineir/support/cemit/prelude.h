/* Machine IR as C. Every value is a word that holds its bits, zero-extended. */
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t word;

/* What a function gives: one of these, TRAP plus a trap's index, or minus the function to call next. */
enum { RETURNED, OVERFLOWED, TRAP };

struct machine {
	word *context;
	word data;
	word *words; /* arguments and results in passing */
	int depth;
};

static inline uint32_t u32(word x) { return (uint32_t)x; }
static inline uint64_t u64(word x) { return x; }
static inline int32_t s32(word x) { return (int32_t)x; }
static inline int64_t s64(word x) { return (int64_t)x; }
static inline float f32(word x) { uint32_t b = u32(x); float f; memcpy(&f, &b, 4); return f; }
static inline double f64(word x) { double f; memcpy(&f, &x, 8); return f; }
static inline word bits32(float f) { uint32_t b; memcpy(&b, &f, 4); return b; }
static inline word bits64(double f) { word b; memcpy(&b, &f, 8); return b; }

static inline word load(word at, size_t size) { word x = 0; memcpy(&x, (void *)at, size); return x; }
static inline void store(word at, word x, size_t size) { memcpy((void *)at, &x, size); }

static inline word to_int(double f, int bits) {
	double limit = ldexp(1, bits - 1);
	f = trunc(f);
	return f >= -limit && f < limit ? (word)(int64_t)f : (word)1 << (bits - 1);
}

static int call(struct machine *m, int function);
