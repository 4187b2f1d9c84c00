package levenshtein

func Run(in string) (sum int) {
	for ; len(in) >= 128; in = in[64:] {
		sum += ComputeDistance(in[:64], in[64:128])
	}
	return sum
}
