package color

func Run(out, in []byte) {
	for i := 0; i+2 < len(in); i += 3 {
		out[i], out[i+1], out[i+2] = YCbCrToRGB(in[i], in[i+1], in[i+2])
	}
}
