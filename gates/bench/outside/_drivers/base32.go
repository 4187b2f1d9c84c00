package base32

func Run(out, in []byte) { StdEncoding.Encode(out, in) }
