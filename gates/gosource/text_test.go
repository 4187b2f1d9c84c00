//go:build amd64 || arm64

package gosource

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

// agreeOn compares an entry with a Go function on each list of arguments.
func agreeOn(t *testing.T, src string, fn any, calls [][]any) {
	t.Helper()
	prog, err := gosrc.Compile("f.go", []byte(`package p; import ("strings"; "unicode/utf8"); `+src), "F")
	if err != nil {
		t.Fatal(err)
	}
	unit, err := jit.Compile(prog, "F")
	if err != nil {
		t.Fatal(err)
	}
	defer unit.Close()
	for _, call := range calls {
		args := make([]reflect.Value, len(call))
		for i, arg := range call {
			args[i] = reflect.ValueOf(arg)
		}
		if got, want := callUnit(t, unit, args), callGo(reflect.ValueOf(fn), args); got != want {
			t.Fatalf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestDecodingAtEveryBoundary(t *testing.T) {
	firsts := []byte{0x7f, 0x80, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xf8, 0xf9, 0xff}
	var calls [][]any
	var extend func(text []byte)
	extend = func(text []byte) {
		calls = append(calls, []any{string(text)})
		if len(text) < utf8.UTFMax {
			for _, next := range []byte{0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0} {
				extend(append(text, next))
			}
		}
	}
	for _, first := range firsts {
		extend([]byte{first})
	}
	agreeOn(t, "func F(s string) (rune, int, bool) { r, n := utf8.DecodeRuneInString(s); return r, n, utf8.FullRuneInString(s) }",
		func(s string) (rune, int, bool) {
			r, n := utf8.DecodeRuneInString(s)
			return r, n, utf8.FullRuneInString(s)
		}, calls)
}

// Long texts take the paths that go a word or a vector at a time.
func TestSearchingLongTexts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var calls [][]any
	for range 2000 {
		text := ""
		for range r.IntN(5) {
			text += strings.Repeat(oneOf(r, "a", "ab", "-"), r.IntN(120)) + oneOf(r, "", "b", "abc", "é", "😀", "\xff")
		}
		from := r.IntN(len(text) + 1)
		part := oneOf(r, text[from:min(len(text), from+r.IntN(80))], text[max(0, len(text)-r.IntN(9)):], "abc", "cz", "aé")
		calls = append(calls, []any{text, part, oneOf(r, 'c', 'é', '😀', utf8.RuneError, 0xd800, -1)})
	}
	agreeOn(t, `func F(s, part string, r rune) ([5]int, bool) {
		return [5]int{strings.Index(s, part), strings.Count(s, part), strings.IndexAny(s, part), strings.IndexRune(s, r),
			utf8.RuneCountInString(s)}, utf8.ValidString(s) }`,
		func(s, part string, r rune) ([5]int, bool) {
			return [5]int{strings.Index(s, part), strings.Count(s, part), strings.IndexAny(s, part), strings.IndexRune(s, r),
				utf8.RuneCountInString(s)}, utf8.ValidString(s)
		}, calls)
}
