package base64

func Run(out, in []byte) (int, bool) {
	text := out[:StdEncoding.EncodedLen(len(in))]
	StdEncoding.Encode(text, in)
	n, err := StdEncoding.Decode(out[len(text):], text)
	return n, err == nil
}
