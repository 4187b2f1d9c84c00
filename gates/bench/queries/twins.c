//go:build ignore

// The twins of the query loops. They check no bounds, and give -1 where a checked operation overflows.
#include <string.h>

#define IN(type, name) const type *name, isize name##_len
#define OUT SLICE
#define EACH(i, column) for (isize i = 0; i < column##_len; i++)

#define FORECAST(name, type, add) \
	static int64_t name(IN(int32_t, date), IN(type, quantity), IN(type, price), IN(type, discount)) { \
		type sum = 0, product; \
		EACH(i, date) { \
			type d = discount[i]; \
			if ((date[i] >= 730) & (date[i] < 1095) & (d >= 5) & (d <= 7) & (quantity[i] < 24)) { add; } \
		} \
		return sum; \
	}
FORECAST(q6, int64_t, sum += price[i] * d)
FORECAST(q6_float, double, sum += price[i] * d)
FORECAST(q6_checked, int64_t, if (__builtin_mul_overflow(price[i], d, &product) || __builtin_add_overflow(sum, product, &sum)) return -1)

static int64_t q1(OUT(int64_t, sums), IN(int32_t, date), IN(uint8_t, flag), IN(uint8_t, status),
		IN(int64_t, quantity), IN(int64_t, price), IN(int64_t, discount), IN(int64_t, tax)) {
	memset(sums, 0, sums_len * sizeof *sums);
	EACH(i, date) if (date[i] <= 2500) {
		int64_t *group = sums + (flag[i] * 2 + status[i]) * 6;
		int64_t base = price[i], d = discount[i], net = base * (100 - d), charge = net * (100 + tax[i]), q = quantity[i];
		group[0] += q, group[1] += base, group[2] += net, group[3] += charge, group[4] += d, group[5]++;
	}
	return 0;
}

#define DECIMALS(name, overflows, result) \
	static int64_t name(OUT(int64_t, out), IN(int64_t, a), IN(int64_t, b)) { \
		EACH(i, out) { \
			int64_t x; \
			if (overflows) return -1; \
			out[i] = result; \
		} \
		return 0; \
	}
DECIMALS(decimal_add, __builtin_add_overflow(a[i], b[i], &x), x)
DECIMALS(decimal_multiply, __builtin_mul_overflow(a[i], b[i], &x), x)
DECIMALS(decimal_rescale, __builtin_mul_overflow(a[i], b[i], &x) || __builtin_add_overflow(x, 50, &x), x / 100)

static int64_t value_range(IN(int64_t, a)) {
	int64_t low = 1LL << 62, high = -low;
	EACH(i, a) low = a[i] < low ? a[i] : low, high = a[i] > high ? a[i] : high;
	return high - low;
}

static int64_t running_sum(OUT(int32_t, out), IN(int32_t, a)) {
	int32_t sum = 0;
	EACH(i, out) out[i] = sum += a[i];
	return 0;
}

static int64_t project_four(OUT(int32_t, w), OUT(int32_t, x), OUT(int32_t, y), OUT(int32_t, z),
		IN(int32_t, as), IN(int32_t, bs), IN(int32_t, cs), IN(int32_t, ds)) {
	EACH(i, w) {
		int32_t a = as[i], b = bs[i], c = cs[i], d = ds[i];
		w[i] = a + b, x[i] = b * c, y[i] = c - d, z[i] = a + b * d;
	}
	return 0;
}

static int64_t dictionary(OUT(int32_t, out), IN(uint8_t, codes), IN(int32_t, values)) {
	EACH(i, out) out[i] = values[codes[i]];
	return 0;
}

static int64_t group_count(OUT(int32_t, counts), IN(int32_t, keys)) {
	memset(counts, 0, counts_len * sizeof *counts);
	EACH(i, keys) counts[keys[i]]++;
	return 0;
}

static int64_t case_when(OUT(int64_t, out), IN(uint8_t, kind), IN(int64_t, a)) {
	EACH(i, out) {
		int64_t x = a[i];
		out[i] = kind[i] == 0 ? x * 3 : x > 500 ? x - 500 : -x;
	}
	return 0;
}

static int64_t select_rows(OUT(int32_t, out), IN(int32_t, a), int32_t limit) {
	isize n = 0;
	EACH(i, a) if (a[i] < limit) out[n++] = i;
	return n;
}

static int64_t refine_rows(OUT(int32_t, out), IN(int32_t, selected), IN(int64_t, a), int64_t limit) {
	isize n = 0;
	EACH(i, selected) {
		int32_t row = selected[i];
		bool passes = a[row] < limit;
		out[n] = row;
		n += passes;
	}
	return n;
}

static int64_t sum_selected(IN(int32_t, selected), IN(int64_t, a)) {
	int64_t sum = 0;
	EACH(i, selected) sum += a[selected[i]];
	return sum;
}

static int64_t validity_word(OUT(uint64_t, out), IN(int32_t, a), int32_t limit) {
	EACH(w, out) {
		uint64_t word = 0;
		for (isize bit = 0; bit < 64; bit++) word |= (uint64_t)(a[w * 64 + bit] < limit) << bit;
		out[w] = word;
	}
	return 0;
}

static int64_t sum_valid(IN(int64_t, a), IN(uint64_t, valid)) {
	int64_t sum = 0;
	EACH(i, a) if (valid[i >> 6] >> (i & 63) & 1) sum += a[i];
	return sum;
}

static int64_t and_bitmaps(OUT(uint64_t, out), IN(uint64_t, a), IN(uint64_t, b)) {
	int64_t sum = 0;
	EACH(i, out) sum += __builtin_popcountll(out[i] = a[i] & b[i]);
	return sum;
}

static int64_t in_list(IN(int32_t, a)) {
	int64_t sum = 0;
	EACH(i, a) {
		int32_t x = a[i];
		sum += (x == 3) | (x == 49) | (x == 77) | (x == 140) | (x == 215) | (x == 290) | (x == 333) | (x == 401) |
			(x == 478) | (x == 512) | (x == 609) | (x == 688) | (x == 745) | (x == 820) | (x == 901) | (x == 997);
	}
	return sum;
}

static inline bool has_green(const uint8_t *row, isize length) {
	for (isize at = 0; at < length - 4; at++) if (!memcmp(row + at, "green", 5)) return true;
	return false;
}

#define COUNT_STRINGS(name, test) \
	static int64_t name(IN(int32_t, starts), IN(int32_t, ends), IN(uint8_t, text)) { \
		int64_t sum = 0; \
		EACH(i, starts) { \
			const uint8_t *row = text + starts[i]; \
			isize length = ends[i] - starts[i]; \
			sum += test; \
		} \
		return sum; \
	}
COUNT_STRINGS(string_equal, length == 4 && !memcmp(row, "MAIL", 4))
COUNT_STRINGS(string_prefix, length >= 5 && !memcmp(row, "PROMO", 5))
COUNT_STRINGS(string_contains, has_green(row, length))

enum { table_bits = 15 };
static const uint64_t multiplier = 0x9e3779b97f4a7c15;
static inline isize bucket(uint64_t key) { return key * multiplier >> (64 - table_bits); }
static inline uint64_t mix(uint64_t h) { return h ^ h >> 32; }

static int64_t hash_keys(OUT(uint64_t, out), IN(uint64_t, keys)) {
	EACH(i, out) out[i] = mix(mix(mix(keys[i]) * multiplier) * multiplier);
	return 0;
}

static int64_t join_build(OUT(int32_t, next), OUT(int32_t, heads), IN(uint64_t, keys)) {
	memset(heads, 0, heads_len * sizeof *heads);
	EACH(i, next) {
		isize at = bucket(keys[i]);
		int32_t head = heads[at];
		heads[at] = i + 1;
		next[i] = head;
	}
	return 0;
}

static int64_t join_probe(IN(uint64_t, keys), IN(uint64_t, table)) {
	int64_t sum = 0;
	EACH(i, keys) {
		uint64_t key = keys[i];
		for (isize at = bucket(key); table[at] != 0; at = (at + 1) & ((1 << table_bits) - 1)) {
			if (table[at] == key) {
				sum++;
				break;
			}
		}
	}
	return sum;
}

static int64_t merge_join(OUT(int32_t, out), IN(int32_t, a), IN(int32_t, b)) {
	isize i = 0, j = 0, n = 0;
	while ((i < a_len) & (j < b_len)) {
		int32_t x = a[i], y = b[j];
		if (x == y) out[n++] = x;
		if (x <= y) i++;
		if (x >= y) j++;
	}
	return n;
}
