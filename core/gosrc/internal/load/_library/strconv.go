package strconv

const IntSize = 64

func Itoa(i int) string
func Quote(s string) string

func heapItoa(i int) string { return FormatInt(int64(i), 10) }

func FormatBool(b bool) string {
	if b {
		return "true"
	}
	return "false"
}

func FormatInt(i int64, base int) string   { return string(AppendInt(nil, i, base)) }
func FormatUint(i uint64, base int) string { return string(AppendUint(nil, i, base)) }

func AppendInt(dst []byte, i int64, base int) []byte {
	if i < 0 {
		return appendDigits(dst, "-", -uint64(i), base)
	}
	return appendDigits(dst, "", uint64(i), base)
}

func AppendUint(dst []byte, i uint64, base int) []byte { return appendDigits(dst, "", i, base) }

func appendDigits(dst []byte, sign string, n uint64, base int) []byte {
	if base < 2 || base > 36 {
		panic("strconv: illegal AppendInt/FormatInt base")
	}
	var text [65]byte
	first := len(text)
	for more := true; more; more = n > 0 {
		first--
		text[first] = "0123456789abcdefghijklmnopqrstuvwxyz"[n%uint64(base)]
		n /= uint64(base)
	}
	first -= len(sign)
	copy(text[first:], sign)
	return append(dst, text[first:]...)
}
