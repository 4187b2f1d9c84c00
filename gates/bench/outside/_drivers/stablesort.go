package slices

func Run(out, in []uint64) {
	copy(out, in)
	SortStableFunc(out, func(x, y uint64) int { return int(x>>48) - int(y>>48) })
}
