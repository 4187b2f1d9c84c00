package slices

func Run(out, in []uint64) {
	copy(out, in)
	Sort(out)
}
