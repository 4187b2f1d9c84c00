package uint256

func Run(in []uint64) uint64 {
	x := Int{1}
	for ; len(in) >= 8; in = in[4:] {
		y, m := Int(in[:4]), Int(in[4:8])
		x.MulMod(x.Add(&x, &y), &y, &m)
	}
	return x[0] ^ x[3]
}
