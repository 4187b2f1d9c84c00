package hex

func Run(out, in []byte) (int, bool) {
	end := Encode(out, in)
	n, err := Decode(out[end:], out[:end])
	return n, err == nil
}
