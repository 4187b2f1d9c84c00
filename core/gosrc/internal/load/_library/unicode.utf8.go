package utf8

import "math/bits"

const (
	RuneError = '\ufffd'
	RuneSelf  = 0x80
	MaxRune   = '\U0010ffff'
	UTFMax    = 4
)

// likely, as a condition, keeps its branch, so that the place of the next rune does not wait for a load.
func likely(cond bool) bool

func DecodeRuneInString(s string) (rune, int) {
	if len(s) == 0 {
		return RuneError, 0
	}
	// With its top bit flipped, a continuation byte is the six bits that it carries.
	switch first := rune(s[0]); {
	case first < RuneSelf:
		return first, 1
	case first < 0xe0:
		if len(s) > 1 && first >= 0xc2 && likely(s[1]^0x80 < 64) {
			return first&0x1f<<6 | rune(s[1]^0x80), 2
		}
	case first < 0xf0:
		if len(s) > 2 {
			b, c := rune(s[1]^0x80), rune(s[2]^0x80)
			if r := first&0xf<<12 | b<<6 | c; b|c < 64 && r >= 0x800 && likely(r>>11 != 0xd800>>11) {
				return r, 3
			}
		}
	case len(s) > 3:
		b, c, d := rune(s[1]^0x80), rune(s[2]^0x80), rune(s[3]^0x80)
		if r := first&0xf<<18 | b<<12 | c<<6 | d; b|c|d < 64 && r >= 0x10000 && likely(r <= MaxRune) {
			return r, 4
		}
	}
	return RuneError, 1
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

// FullRuneInString is false only for the start of a valid rune. One of two fillers then completes it.
func FullRuneInString(s string) bool {
	if len(s) == 0 || len(s) >= UTFMax {
		return len(s) > 0
	}
	for _, filler := range [...]byte{0x80, 0xbf} {
		padded := [UTFMax]byte{filler, filler, filler, filler}
		copy(padded[:], s)
		if _, width := DecodeRune(padded[:]); width > len(s) {
			return false
		}
	}
	return true
}

// word returns the eight bytes from s[i] on.
func word(s string, i int) uint64

const highs = 0x8080808080808080

// skipASCII returns the place of the first byte from s[i] on that is not ASCII, or some place before it.
func skipASCII(s string, i int) int {
	for ; i <= len(s)-8; i += 8 {
		if found := word(s, i) & highs; found != 0 {
			return i + bits.TrailingZeros64(found)>>3
		}
		for i <= len(s)-40 {
			if run := s[i+8 : i+40]; (word(run, 0)|word(run, 8)|word(run, 16)|word(run, 24))&highs != 0 {
				break
			}
			i += 32
		}
	}
	return i
}

// scan counts runes. If strict, it gives -1 at an invalid byte.
func scan(s string, strict bool) int {
	n := len(s)
	for i := 0; uint(i) < uint(len(s)); {
		if s[i] < RuneSelf {
			i++
			if uint(i) < uint(len(s)) && s[i] < RuneSelf {
				i = skipASCII(s, i+1)
			}
			continue
		}
		_, width := DecodeRuneInString(s[i:])
		if width == 1 && strict {
			return -1
		}
		i, n = i+width, n-(width-1)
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

func AppendRune(p []byte, r rune) []byte {
	var encoded [UTFMax]byte
	return append(p, encoded[:EncodeRune(encoded[:], r)]...)
}

// The translation calls these for Go's conversions.

func stringOfRune(r rune) string { return string(AppendRune(nil, r)) }

func stringOf(runes []rune) string {
	text := make([]byte, 0, len(runes))
	for _, r := range runes {
		text = AppendRune(text, r)
	}
	return string(text)
}

func runesOf(s string) []rune {
	runes := make([]rune, 0, RuneCountInString(s))
	for _, r := range s {
		runes = append(runes, r)
	}
	return runes
}
