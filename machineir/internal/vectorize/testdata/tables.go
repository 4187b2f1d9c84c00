package tables

const digits = "0123456789abcdef"

const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

var classes = [256]byte{' ': 1, '\n': 1, '0': 2, '1': 2, '9': 2, 'a': 4, 'z': 4, 0xa0: 1, 0xff: 8}

var days = [12]int16{31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, -365}

func Hex(in, out []byte) {
	for i, c := range in { // it does not access consecutive elements | 16 | 32
		out[2*i], out[2*i+1] = digits[c>>4], digits[c&15]
	}
}

func Sextets(in, out []byte) {
	for i := range len(in) / 3 { // it does not access consecutive elements | 8 | 16
		x := uint32(in[3*i])<<16 | uint32(in[3*i+1])<<8 | uint32(in[3*i+2])
		out[4*i], out[4*i+1], out[4*i+2], out[4*i+3] = alphabet[x>>18], alphabet[x>>12&63], alphabet[x>>6&63], alphabet[x&63]
	}
}

func Classes(text []byte) (sum int) {
	for _, c := range text { // it does not access consecutive elements | 32 | 64
		sum += int(classes[c])
	}
	return sum
}

func Checked(out []int32, months []int32) {
	for i, m := range months { // it does not access consecutive elements | 8 | 16
		out[i] = int32(days[m%13&15])
	}
}

func Guarded(x []int8) (sum int16) {
	for _, v := range x { // the filter of 16 | the filter of 32 | the filter of 64
		if v >= 40 && v < 52 {
			sum += days[v-40]
		}
	}
	return sum
}

func Variable(out, in, table []byte) {
	for i, c := range in { // it does not access consecutive elements
		out[i] = table[c]
	}
}
