package mlkem

func Run(in []uint64) uint16 {
	var f ringElement
	for ; len(in) >= n; in = in[n:] {
		for i := range f {
			f[i] = fieldAdd(f[i], fieldElement(in[i]%q))
		}
		t := ntt(f)
		f = inverseNTT(nttMul(t, t))
	}
	return uint16(f[0] ^ f[n-1])
}
