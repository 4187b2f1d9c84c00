package salsa

func Run(out, in []byte) { genericXORKeyStream(out, in, (*[16]byte)(in), (*[32]byte)(in[16:])) }
