package utf8

func Run(in []byte) (valid bool, sum int32) {
	valid = Valid(in)
	for len(in) > 0 {
		r, size := DecodeRune(in)
		sum, in = sum+r, in[size:]
	}
	return valid, sum
}
