package strconv

func Run(out []byte, in []uint64) int {
	out = out[:0]
	for _, x := range in {
		out = AppendUint(out, x>>(x%64), 10)
	}
	return len(out)
}
