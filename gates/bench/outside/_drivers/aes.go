package aes

func Run(out, in []byte) {
	c := blockExpanded{rounds: 10}
	expandKeyGeneric(&c, in[:16])
	for i := 0; i < len(in); i += 16 {
		encryptBlockGeneric(&c, out[i:], in[i:])
	}
}
