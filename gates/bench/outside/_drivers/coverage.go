package vector

func Run(out []byte, in []uint32) {
	clear(out)
	fixedAccumulateOpOver(out, in)
}
