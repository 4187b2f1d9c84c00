package poly1305

func Run(out, in []byte) { sumGeneric((*[16]byte)(out), in, (*[32]byte)(in)) }
