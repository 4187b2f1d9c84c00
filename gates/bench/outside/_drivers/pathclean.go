package path

func Run(in string) (sum int) {
	for ; len(in) >= 64; in = in[64:] {
		sum += len(Clean(in[:64]))
	}
	return sum
}
