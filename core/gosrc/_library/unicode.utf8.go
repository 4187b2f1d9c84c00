package utf8

const (
	RuneError = '\ufffd'
	RuneSelf  = 0x80
	MaxRune   = '\U0010ffff'
	UTFMax    = 4
)

// shape returns the width that a first byte announces, or 0, and the range of the second byte.
func shape(first byte) (width int, low, high byte) {
	switch {
	case first < 0xc2 || first > 0xf4:
		return 0, 0, 0
	case first < 0xe0:
		return 2, 0x80, 0xbf
	case first == 0xe0:
		return 3, 0xa0, 0xbf
	case first == 0xed:
		return 3, 0x80, 0x9f
	case first < 0xf0:
		return 3, 0x80, 0xbf
	case first == 0xf0:
		return 4, 0x90, 0xbf
	case first == 0xf4:
		return 4, 0x80, 0x8f
	}
	return 4, 0x80, 0xbf
}

func DecodeRuneInString(s string) (rune, int) {
	if len(s) == 0 {
		return RuneError, 0
	}
	if s[0] < RuneSelf {
		return rune(s[0]), 1
	}
	width, low, high := shape(s[0])
	if width == 0 || width > len(s) {
		return RuneError, 1
	}
	r := rune(s[0] & (0x7f >> uint(width)))
	for i := 1; i < width; i++ {
		if s[i] < low || s[i] > high {
			return RuneError, 1
		}
		r, low, high = r<<6|rune(s[i]&0x3f), 0x80, 0xbf
	}
	return r, width
}

func DecodeLastRuneInString(s string) (rune, int) {
	for n := 1; n <= min(len(s), UTFMax); n++ {
		if tail := s[len(s)-n:]; RuneStart(tail[0]) {
			if r, width := DecodeRuneInString(tail); width == n {
				return r, n
			}
			break
		}
	}
	return RuneError, min(len(s), 1)
}

func FullRuneInString(s string) bool {
	if len(s) == 0 {
		return false
	}
	width, low, high := shape(s[0])
	return len(s) >= width || len(s) > 1 && (s[1] < low || s[1] > high) || len(s) > 2 && RuneStart(s[2])
}

// word returns the eight bytes from s[i] on.
func word(s string, i int) uint64

// scan counts runes, passing over ASCII a word at a time. If strict, it gives -1 at an invalid byte.
func scan(s string, strict bool) int {
	n := len(s)
	for i := 0; i < len(s); {
		switch {
		case i <= len(s)-8 && word(s, i)&0x8080808080808080 == 0:
			i += 8
		case s[i] < RuneSelf:
			i++
		default:
			_, width := DecodeRuneInString(s[i:])
			if width == 1 && strict {
				return -1
			}
			i, n = i+width, n-(width-1)
		}
	}
	return n
}

func RuneCountInString(s string) int { return scan(s, false) }
func ValidString(s string) bool      { return scan(s, true) >= 0 }

func DecodeRune(p []byte) (rune, int)     { return DecodeRuneInString(string(p)) }
func DecodeLastRune(p []byte) (rune, int) { return DecodeLastRuneInString(string(p)) }
func FullRune(p []byte) bool              { return FullRuneInString(string(p)) }
func RuneCount(p []byte) int              { return RuneCountInString(string(p)) }
func Valid(p []byte) bool                 { return ValidString(string(p)) }
func RuneStart(b byte) bool               { return b>>6 != 2 }
func ValidRune(r rune) bool               { return uint32(r) <= MaxRune && r>>11 != 0xd800>>11 }

func RuneLen(r rune) int {
	switch {
	case !ValidRune(r):
		return -1
	case r < 0x80:
		return 1
	case r < 0x800:
		return 2
	case r < 0x10000:
		return 3
	}
	return 4
}

// EncodeRune writes the last byte first, so that it writes nothing if p is too short.
func EncodeRune(p []byte, r rune) int {
	width := RuneLen(r)
	if width == 1 {
		p[0] = byte(r)
		return 1
	}
	if width < 0 {
		r, width = RuneError, 3
	}
	for i := width - 1; i > 0; i, r = i-1, r>>6 {
		p[i] = 0x80 | byte(r&0x3f)
	}
	p[0] = byte(r) | ^(0xff >> uint(width))
	return width
}
