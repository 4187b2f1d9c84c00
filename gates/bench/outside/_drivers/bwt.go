package bzip2

func Run(out []uint32, in []byte) uint32 {
	var counts [256]uint
	for i, b := range in {
		out[i] = uint32(b)
		counts[b]++
	}
	return inverseBWT(out, 0, counts[:])
}
