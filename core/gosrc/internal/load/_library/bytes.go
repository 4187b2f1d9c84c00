package bytes

import (
	"strings"
	"unicode"
)

func Compare(a, b []byte) int
func Equal(a, b []byte) bool

func EqualFold(s, t []byte) bool                    { return strings.EqualFold(string(s), string(t)) }
func HasPrefix(s, prefix []byte) bool               { return strings.HasPrefix(string(s), string(prefix)) }
func HasSuffix(s, suffix []byte) bool               { return strings.HasSuffix(string(s), string(suffix)) }
func Contains(s, sub []byte) bool                   { return Index(s, sub) != -1 }
func ContainsAny(s []byte, chars string) bool       { return IndexAny(s, chars) != -1 }
func ContainsRune(s []byte, r rune) bool            { return IndexRune(s, r) != -1 }
func ContainsFunc(s []byte, f func(rune) bool) bool { return IndexFunc(s, f) != -1 }
func Count(s, sub []byte) int                       { return strings.Count(string(s), string(sub)) }
func Index(s, sub []byte) int                       { return strings.Index(string(s), string(sub)) }
func IndexAny(s []byte, chars string) int           { return strings.IndexAny(string(s), chars) }
func IndexByte(s []byte, c byte) int                { return strings.IndexByte(string(s), c) }
func IndexFunc(s []byte, f func(rune) bool) int     { return strings.IndexFunc(string(s), f) }
func IndexRune(s []byte, r rune) int                { return strings.IndexRune(string(s), r) }
func LastIndex(s, sub []byte) int                   { return strings.LastIndex(string(s), string(sub)) }
func LastIndexAny(s []byte, chars string) int       { return strings.LastIndexAny(string(s), chars) }
func LastIndexByte(s []byte, c byte) int            { return strings.LastIndexByte(string(s), c) }
func LastIndexFunc(s []byte, f func(rune) bool) int { return strings.LastIndexFunc(string(s), f) }

func Cut(s, sep []byte) (before, after []byte, found bool) {
	i := Index(s, sep)
	if i < 0 {
		return s, nil, false
	}
	return s[:i], s[i+len(sep):], true
}

func CutPrefix(s, prefix []byte) (after []byte, found bool) {
	return TrimPrefix(s, prefix), HasPrefix(s, prefix)
}
func CutSuffix(s, suffix []byte) (before []byte, found bool) {
	return TrimSuffix(s, suffix), HasSuffix(s, suffix)
}

func TrimPrefix(s, prefix []byte) []byte {
	return s[len(s)-len(strings.TrimPrefix(string(s), string(prefix))):]
}
func TrimSuffix(s, suffix []byte) []byte {
	return s[:len(strings.TrimSuffix(string(s), string(suffix)))]
}
func TrimRight(s []byte, cutset string) []byte { return s[:len(strings.TrimRight(string(s), cutset))] }
func TrimRightFunc(s []byte, f func(rune) bool) []byte {
	return s[:len(strings.TrimRightFunc(string(s), f))]
}
func TrimLeft(s []byte, cutset string) []byte {
	return last(s, len(strings.TrimLeft(string(s), cutset)))
}
func TrimLeftFunc(s []byte, f func(rune) bool) []byte {
	return last(s, len(strings.TrimLeftFunc(string(s), f)))
}
func Trim(s []byte, cutset string) []byte         { return TrimLeft(TrimRight(s, cutset), cutset) }
func TrimFunc(s []byte, f func(rune) bool) []byte { return TrimRightFunc(TrimLeftFunc(s, f), f) }

func TrimSpace(s []byte) []byte {
	if len(s) > 0 && s[0]-'!' <= '~'-'!' && s[len(s)-1]-'!' <= '~'-'!' {
		return s
	}
	return TrimFunc(s, unicode.IsSpace)
}

// last returns the last n bytes. Trimming everything from the left gives nil.
func last(s []byte, n int) []byte {
	if n == 0 {
		return nil
	}
	return s[len(s)-n:]
}
