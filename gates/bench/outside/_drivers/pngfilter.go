package png

func Run(out, in []byte) (sum int) {
	const width = 2048
	var rows [nFilter][]byte
	for i := range rows {
		rows[i] = out[i*width:][:width]
	}
	for ; len(in) >= 2*width; in = in[width:] {
		rows[0] = in[width:][:width]
		sum += filter(&rows, in[:width], 4)
	}
	return sum
}
