package png

func Run(out, in []byte) {
	const width = 2048
	copy(out, in)
	for at := width; at < len(in); at += width {
		filterPaeth(out[at:][:width], out[at-width:at], 4)
	}
}
