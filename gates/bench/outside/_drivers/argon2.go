package argon2

func Run(in []uint64) uint64 {
	var out, previous block
	for ; len(in) >= blockLength; in = in[blockLength:] {
		processBlockGeneric(&out, &previous, (*block)(in), true)
		previous = out
	}
	return out[0]
}
