package fiat

func Run(in []uint64) uint64 {
	x := p256MontgomeryDomainFieldElement{1}
	for ; len(in) >= 4; in = in[4:] {
		y := p256MontgomeryDomainFieldElement{in[0], in[1], in[2], in[3] >> 1}
		p256Square(&x, &x)
		p256Mul(&x, &x, &y)
		p256Add(&x, &x, &y)
	}
	return x[0] ^ x[3]
}
