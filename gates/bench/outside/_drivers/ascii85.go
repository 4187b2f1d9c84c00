package ascii85

func Run(out, in []byte) (int, bool) {
	end := Encode(out, in)
	n, _, err := Decode(out[end:], out[:end], true)
	return n, err == nil
}
