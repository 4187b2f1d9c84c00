package gcm

func Run(out, in []byte) { ghash((*[16]byte)(out), (*[16]byte)(in), in) }
