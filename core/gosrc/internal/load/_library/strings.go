package strings

import (
	"math/bits"
	"unicode"
	"unicode/utf8"
)

func Compare(a, b string) int
func equal(a, b string) bool

func HasPrefix(s, prefix string) bool { return len(prefix) <= len(s) && prefix == s[:len(prefix)] }
func HasSuffix(s, suffix string) bool {
	return len(suffix) <= len(s) && suffix == s[len(s)-len(suffix):]
}

func Contains(s, substr string) bool                { return Index(s, substr) != -1 }
func ContainsAny(s, chars string) bool              { return IndexAny(s, chars) != -1 }
func ContainsRune(s string, r rune) bool            { return IndexRune(s, r) != -1 }
func ContainsFunc(s string, f func(rune) bool) bool { return IndexFunc(s, f) != -1 }

// word returns the eight bytes from s[i] on, the first lowest.
func word(s string, i int) uint64

// A search goes a word at a time for this many bytes. Further on, the plain loop is vectorized, and faster.
const near = 64

const lows, highs = 0x0101010101010101, 0x8080808080808080

// zeros sets the top bit of the lowest zero byte of x, if there is one, and perhaps those of higher bytes.
func zeros(x uint64) uint64 { return (x - lows) &^ x & highs }

func IndexByte(s string, c byte) int {
	i, wanted := 0, uint64(c)*lows
	for ; i <= min(len(s), near)-8; i += 8 {
		if found := zeros(word(s, i) ^ wanted); found != 0 {
			return i + bits.TrailingZeros64(found)>>3
		}
	}
	for ; i < len(s); i++ {
		if s[i] == c {
			return i
		}
	}
	return -1
}

func LastIndexByte(s string, c byte) int {
	i := len(s) - 1
	for i >= 0 && s[i] != c {
		i--
	}
	return i
}

// Index tries eight places at a time, and compares in full only where the first and last bytes match.
func Index(s, substr string) int {
	switch len(substr) {
	case 0:
		return 0
	case 1:
		return IndexByte(s, substr[0])
	}
	i, end := 0, len(substr)-1
	first, last := substr[0], substr[end]
	for ; i <= min(len(s)-end, near)-8; i += 8 {
		for found := zeros(word(s, i) ^ uint64(first)*lows | (word(s, i+end) ^ uint64(last)*lows)); found != 0; found &= found - 1 {
			if at := i + bits.TrailingZeros64(found)>>3; s[at:at+len(substr)] == substr {
				return at
			}
		}
	}
	for ; i < len(s)-end; i++ {
		if len(s)-end-i > near {
			i += skip(s[i:], substr)
		}
		if i < len(s)-end && s[i] == first && s[i:i+len(substr)] == substr {
			return i
		}
	}
	return -1
}

// skip counts the places before the first at which three bytes of substr match. Its loop is vectorized.
func skip(s, substr string) int {
	end, n := len(substr)-1, len(s)-len(substr)+1
	first, inner, last := substr[0], substr[end-1], substr[end]
	firsts, inners, lasts := s[:n], s[end-1:][:n], s[end:][:n]
	for i := range n {
		if (firsts[i]^first)|(inners[i]^inner)|(lasts[i]^last) == 0 {
			return i
		}
	}
	return n
}

func LastIndex(s, substr string) int {
	for end := len(s); end >= len(substr); end-- {
		if HasSuffix(s[:end], substr) {
			return end - len(substr)
		}
	}
	return -1
}

func IndexFunc(s string, f func(rune) bool) int {
	for i, r := range s {
		if f(r) {
			return i
		}
	}
	return -1
}

func LastIndexFunc(s string, f func(rune) bool) int {
	for s != "" {
		r, width := utf8.DecodeLastRuneInString(s)
		s = s[:len(s)-width]
		if f(r) {
			return len(s)
		}
	}
	return -1
}

func IndexRune(s string, r rune) int {
	if uint32(r) < utf8.RuneSelf {
		return IndexByte(s, byte(r))
	}
	if r == utf8.RuneError {
		return IndexFunc(s, func(c rune) bool { return c == r })
	}
	if !utf8.ValidRune(r) {
		return -1
	}
	var encoded [utf8.UTFMax]byte
	return Index(s, string(encoded[:utf8.EncodeRune(encoded[:], r)]))
}

func IndexAny(s, chars string) int {
	var all byte
	for i := range len(chars) {
		all |= chars[i]
	}
	if len(s) < 8 || all >= utf8.RuneSelf {
		return IndexFunc(s, func(r rune) bool { return ContainsRune(chars, r) })
	}
	var wanted [256]bool
	for i := range len(chars) {
		wanted[chars[i]] = true
	}
	for i := range len(s) {
		if wanted[s[i]] {
			return i
		}
	}
	return -1
}

func LastIndexAny(s, chars string) int {
	return LastIndexFunc(s, func(r rune) bool { return ContainsRune(chars, r) })
}

func Count(s, substr string) (n int) {
	switch len(substr) {
	case 0:
		return 1 + utf8.RuneCountInString(s)
	case 1:
		c := substr[0]
		for i := range len(s) {
			if s[i] == c {
				n++
			}
		}
		return n
	}
	for i := Index(s, substr); i >= 0; i = Index(s, substr) {
		s, n = s[i+len(substr):], n+1
	}
	return n
}

func EqualFold(s, t string) bool {
	for _, a := range s {
		b, width := utf8.DecodeRuneInString(t)
		t = t[width:]
		if width == 0 || a != b && !foldsTo(a, b) {
			return false
		}
	}
	return t == ""
}

func foldsTo(a, b rune) bool {
	if a|b < utf8.RuneSelf {
		return a^b == 0x20 && uint32(a|0x20-'a') < 26
	}
	r := unicode.SimpleFold(a)
	for r != a && r != b {
		r = unicode.SimpleFold(r)
	}
	return r == b
}

func Cut(s, sep string) (before, after string, found bool) {
	i := Index(s, sep)
	if i < 0 {
		return s, "", false
	}
	return s[:i], s[i+len(sep):], true
}

func CutPrefix(s, prefix string) (after string, found bool) {
	found = HasPrefix(s, prefix)
	if found {
		s = s[len(prefix):]
	}
	return s, found
}

func CutSuffix(s, suffix string) (before string, found bool) {
	found = HasSuffix(s, suffix)
	if found {
		s = s[:len(s)-len(suffix)]
	}
	return s, found
}

func TrimPrefix(s, prefix string) string {
	s, _ = CutPrefix(s, prefix)
	return s
}

func TrimSuffix(s, suffix string) string {
	s, _ = CutSuffix(s, suffix)
	return s
}

func TrimLeftFunc(s string, f func(rune) bool) string {
	for i, r := range s {
		if !f(r) {
			return s[i:]
		}
	}
	return ""
}

func TrimRightFunc(s string, f func(rune) bool) string {
	for s != "" {
		r, width := utf8.DecodeLastRuneInString(s)
		if !f(r) {
			break
		}
		s = s[:len(s)-width]
	}
	return s
}

func TrimFunc(s string, f func(rune) bool) string { return TrimRightFunc(TrimLeftFunc(s, f), f) }
func Trim(s, cutset string) string                { return TrimLeft(TrimRight(s, cutset), cutset) }
func TrimLeft(s, cutset string) string {
	return TrimLeftFunc(s, func(r rune) bool { return ContainsRune(cutset, r) })
}
func TrimRight(s, cutset string) string {
	return TrimRightFunc(s, func(r rune) bool { return ContainsRune(cutset, r) })
}

func isASCIISpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func TrimSpace(s string) string {
	for s != "" && isASCIISpace(s[0]) {
		s = s[1:]
	}
	for s != "" && isASCIISpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	if s == "" || s[0]|s[len(s)-1] < utf8.RuneSelf {
		return s
	}
	return TrimFunc(s, unicode.IsSpace)
}

type Builder struct {
	addr *Builder // itself, once it has been written to
	buf  []byte
}

func (b *Builder) Len() int       { return len(b.buf) }
func (b *Builder) String() string { return string(b.buf) }
func (b *Builder) Reset()         { *b = Builder{} }

func (b *Builder) claim() {
	if b.addr != nil && b.addr != b {
		panic("strings: illegal use of non-zero Builder copied by value")
	}
	b.addr = b
}

func (b *Builder) Grow(n int) {
	b.claim()
	if n < 0 {
		panic("strings.Builder.Grow: negative count")
	}
	if cap(b.buf)-len(b.buf) < n {
		b.buf = append(make([]byte, 0, 2*cap(b.buf)+n), b.buf...)
	}
}

func (b *Builder) Write(p []byte) (int, error) { return b.WriteString(string(p)) }

func (b *Builder) WriteString(s string) (int, error) {
	b.claim()
	b.buf = append(b.buf, s...)
	return len(s), nil
}

func (b *Builder) WriteByte(c byte) error {
	b.claim()
	b.buf = append(b.buf, c)
	return nil
}

func (b *Builder) WriteRune(r rune) (int, error) {
	b.claim()
	before := len(b.buf)
	b.buf = utf8.AppendRune(b.buf, r)
	return len(b.buf) - before, nil
}
