package field

func Run(in []byte) uint64 {
	var x, y Element
	for i := range 16 {
		x.SetBytes(in[32*i:][:32])
		y.Invert(x.Add(&x, &y))
	}
	return y.l0 ^ y.l4
}
