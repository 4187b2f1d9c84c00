package blowfish

func Run(out, in []byte) {
	var c Cipher
	initCipher(&c)
	ExpandKey(in[:16], &c)
	for i := 0; i < len(in); i += 8 {
		c.Encrypt(out[i:], in[i:])
	}
}
