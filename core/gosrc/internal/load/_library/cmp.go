package cmp

type Ordered interface {
	~string | ~float32 | ~float64 | ~uintptr |
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Less puts a NaN before every number.
func Less[T Ordered](x, y T) bool { return x < y || x != x && y == y }

func Compare[T Ordered](x, y T) int {
	if Less(x, y) {
		return -1
	} else if Less(y, x) {
		return 1
	}
	return 0
}

func Or[T comparable](values ...T) (zero T) {
	for i := range values {
		if values[i] != zero {
			return values[i]
		}
	}
	return zero
}
