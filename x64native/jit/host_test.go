//go:build amd64 || arm64

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/jit"
)

const summing = `
func visit(i int) int
func Sum(n int) (sum int) { for i := 1; i <= n; i++ { sum += visit(i) }; return sum }
func Fill(s []int) int { for i := range s { s[i] += visit(i) }; return s[len(s)-1] }
func Local(n int) int { var a [8]int; for i := range n { a[i%8] += visit(i) }; return a[n%8] }`

func TestHostMayCollectAndGrowTheStack(t *testing.T) {
	grant := jit.Grant("visit", func(i int) int {
		growStack(i * 4)
		if i%25 == 0 {
			runtime.GC()
		}
		return i
	})
	onEngines(t, func(e engine) {
		sum, local := e.compile(summing, "Sum", grant), e.compile(summing, "Local", grant)
		fill := must(jit.Bind[[]int, int](e.compile(summing, "Fill", grant)))(e)
		onFreshStack(func() { e.returns(sum, list(100), 5050) })
		onFreshStack(func() { e.returns(local, list(24), 0+8+16) })
		onFreshStack(func() {
			var array [40]int // It would be on the stack, if the call let it.
			last, err := fill.Call(background, array[:])
			e.equal(list(last, err, array[20]), list(39, nil, 20))
		})
	})
}

func TestHostErrorsPanicsAndCancellation(t *testing.T) {
	onEngines(t, func(e engine) {
		ctx, cancel := context.WithCancel(background)
		mode, calls := "", 0
		u := e.compile(summing, "Sum", jit.Grant("visit", func(ctx context.Context, i int) (int, error) {
			calls++
			switch {
			case i == 3 && mode == "fail":
				return 0, io.EOF
			case i == 3 && mode == "panic":
				panic(io.EOF)
			case i == 3 && mode == "block":
				go cancel()
				<-ctx.Done()
			}
			return i, nil
		}))
		mode = "fail"
		is(e, refused[*jit.HostError](e, second(u.Call(ctx, 9)), "host function visit: EOF"), io.EOF)
		mode = "block"
		is(e, second(u.Call(ctx, 9)), context.Canceled)
		func() {
			defer func() { e.equal(recover() == io.EOF, true) }()
			mode = "panic"
			u.Call(background, 9)
		}()
		e.equal(calls, 9)
		mode = ""
		e.returns(u, list(4), 10)
	})
}

func TestHostMayReenterAndClose(t *testing.T) {
	onEngines(t, func(e engine) {
		var u *jit.Unit
		u = e.compile(summing, "Sum", jit.Grant("visit", func(i int) (int, error) {
			results, err := u.Call(background, i-1)
			if err != nil {
				return 0, err
			}
			return results[0].(int) + 1, nil
		}))
		e.returns(u, list(10), 1023)

		var closing *jit.Unit
		closing = e.compile(summing, "Sum", jit.Grant("visit", func(i int) int {
			closing.Close()
			runtime.GC()
			return i
		}))
		e.returns(closing, list(5), 15)
	})
}

func TestFloatsSurviveAHost(t *testing.T) {
	var src strings.Builder
	src.WriteString("import \"math\"\nfunc other(float64) float64\nfunc F(x float64) float64 {\n")
	sum := "other(x) + math.Exp(x)"
	for _, name := range "abcdefghijklmnopqrst" {
		src.WriteString(string(name) + " := x; x *= 1.5\n")
		sum += " + " + string(name)
	}
	src.WriteString("return " + sum + "}")
	want := math.Sqrt(math.Pow(1.5, 20)/1024) + math.Exp(math.Pow(1.5, 20)/1024)
	for i := range 20 {
		want += math.Pow(1.5, float64(i)) / 1024
	}
	onEngines(t, func(e engine) {
		e.returns(e.compile(src.String(), "F", jit.Grant("other", math.Sqrt)), list(1.0/1024), want)
	})
}

func TestHostSignatures(t *testing.T) {
	const src = `
type P struct { A int8; B float32 }
func odd(p P, s string, b []byte, ok bool) (string, uint16)
func open(name string) (int, error)
func F(b []byte) (string, uint16, error) {
	s, n := odd(P{-1, 2}, "in", b, true)
	_, err := open(s)
	return s[1:], n, err
}`
	type p struct {
		A int8
		B float32
	}
	type in struct {
		p  p
		s  string
		b  []byte
		ok bool
	}
	type out struct {
		s string
		n uint16
	}
	odd := func(p p, s string, b []byte, ok bool) (string, uint16) {
		b[0] = byte(p.A)
		if !ok {
			return "", 0
		}
		return s + "side", uint16(p.B)
	}
	typed := jit.Typed(func(_ context.Context, in in) (out out, _ error) {
		out.s, out.n = odd(in.p, in.s, in.b, in.ok)
		return out, nil
	})
	open := jit.Grant("open", func(string) (int, error) { return 0, io.ErrNoProgress })
	onEngines(t, func(e engine) {
		for _, grant := range list(odd, typed) {
			b := []byte{0}
			got := must(e.compile(src, "F", jit.Grant("odd", grant), open).Call(background, b))(e)
			e.equal(list(got[0], got[1], got[2] == io.ErrNoProgress, b[0]), list("nside", uint16(2), true, byte(255)))
		}
	})
	for words, grant := range map[string]any{
		"the grant has type int":                 7,
		"a nil function":                         (func(int) int)(nil),
		"but the grant is a func() int":          func() int { return 0 },
		"parameter 1: cannot use float64 as int": func(float64) int { return 0 },
		"result 1: cannot use string as int":     func(int) string { return "" },
	} {
		refused[*jit.ArgumentError](t, second(jit.Compile(parse(t, summing), "Sum", jit.Grant("visit", grant))), words)
	}
}

// A watch hands out strings, and tells how many of them the collector has freed.
type watch []weak.Pointer[byte]

func (w *watch) text(n int) string {
	s := strings.Repeat("x", n)
	*w = append(*w, weak.Make(unsafe.StringData(s)))
	return s
}

func (w *watch) freed() (n int) {
	runtime.GC()
	for _, p := range *w {
		if p.Value() == nil {
			n++
		}
	}
	return n
}

func TestHostMayReplaceNestedViews(t *testing.T) {
	const src = `
type Box struct { Text string; All []string }
func replace()
func get(b *Box) string { return b.Text }
func use(s string) int { replace(); return int(s[50]) }
func Live(b *Box) int { s := b.Text[1:]; replace(); return int(s[50]) }
func Returned(b *Box) int { s := get(b); replace(); return int(s[50]) }
func Passed(b *Box) int { return use(b.Text) }
func Stored(b *Box) int { var a [4]string; a[len(b.All)] = b.Text; replace(); return int(a[len(b.All)][50]) }
func Copied(b *Box) int { var a [4]string; n := copy(a[:], b.All); replace(); return int(a[n-1][50]) }`
	type box struct {
		text string
		all  []string
	}
	onEngines(t, func(e engine) {
		for _, entry := range []string{"Live", "Returned", "Passed", "Stored", "Copied"} {
			var w watch
			b := &box{all: make([]string, 1)}
			b.text = w.text(100)
			b.all[0] = b.text
			e.returns(e.compile(src, entry, jit.Grant("replace", func() {
				b.text, b.all[0] = "", ""
				if w.freed() > 0 {
					e.Errorf("%s: the string was freed while the code held it", entry)
				}
			})), list(b), int('x'))
		}
	})
}

// A view that is used up between two host calls relies on its container, however many others are kept meanwhile.
func TestContainersOutliveTheKeepingOfOtherViews(t *testing.T) {
	const src = `
type Box struct { Rows, Other []string }
func replace()
func F(b *Box, n int) (sum int) {
	rows := b.Rows
	replace()
	row := rows[0]
	var kept [300]string
	for i, s := range b.Other { kept[i] = s }
	for i := range n { sum = sum*3 + int(row[i%100]) }
	return sum + len(kept[n%300])
}`
	type box struct{ rows, other []string }
	onEngines(t, func(e engine) {
		var w, others watch
		b := &box{rows: []string{w.text(100)}}
		for range 300 {
			b.other = append(b.other, others.text(50))
		}
		asked := 0
		ctx := clobberer{background, &asked, func() {
			if asked < 8 && w.freed() > 0 {
				e.Error("the row was freed while the code read it")
			}
		}}
		must(e.compile(src, "F", jit.Grant("replace", func() { b.rows = nil })).Call(ctx, b, 500_000))(e)
		e.equal(asked > 2, true)
	})
}

func TestHostResultsLiveOnlyAsLongAsNeeded(t *testing.T) {
	const src = `
func next() string
func check()
func F(n int) (sum int) {
	first := next()
	for range n { sum += len(next()) }
	check()
	return sum + int(first[7])
}`
	onEngines(t, func(e engine) {
		var w watch
		e.returns(e.compile(src, "F", jit.Grants{
			"next": func() string { return w.text(100) },
			"check": func() {
				if freed := w.freed(); freed < 1800 || w[0].Value() == nil {
					e.Errorf("%d strings were freed, and the first is %v", freed, w[0].Value())
				}
			},
		}), list(2000), 200_000+int('x'))
	})
}

func TestHostMayStoreViewsInScratch(t *testing.T) {
	const src = `
type Line struct { Text string; Fields []int; Next *Line }
func read(text *string, l, same *Line)
func check()
func F() int {
	var fields [2]int
	var last Line
	l := Line{Text: "old", Fields: fields[:], Next: &last}
	read(&last.Text, &l, &l)
	check()
	if l.Next != &last { return -1 }
	return int(l.Text[50]) + fields[1] + len(last.Text)
}`
	type line struct {
		text   string
		fields []int
		Next   *line
	}
	onEngines(t, func(e engine) {
		var w watch
		e.returns(e.compile(src, "F", jit.Grants{
			"read": func(text *string, l, same *line) {
				l.text, l.fields[1], *text = w.text(100), 1000, l.text
				e.equal(list(w.freed(), l == same), list(0, true))
			},
			"check": func() { e.equal(w.freed(), 0) },
		}), nil, int('x')+1003)
	})
}

func TestStringsOfMutableBytesAreCopied(t *testing.T) {
	const src = `core 1
host log(string)
func F(b []u8) -> string {
	s: string = view b
	host log(s)
	store b, 0, 66
	return s
}`
	onEngines(t, func(e engine) {
		var logged string
		b := []byte("A")
		got := must(e.compile(src, "F", jit.Grant("log", func(s string) { logged = s })).Call(background, b))(e)
		b[0] = 'C'
		e.equal(list(logged, got[0]), list("A", "B"))
	})
}

func TestTrapOfAnInnerCallKeepsItsPlace(t *testing.T) {
	onEngines(t, func(e engine) {
		inner := e.compile(programs, "At")
		u := e.compile(summing, "Sum", jit.Cached(jit.NewCache(1)), jit.Grant("visit", func(i int) (int, error) {
			return 0, second(inner.Call(background, nil, i))
		}))
		trap, _ := errors.AsType[*core.Trap](second(u.Call(background, 1)))
		e.equal(lines(trap.Stack), []int{3})
	})
}

func TestEveryRegisterOfAHostCall(t *testing.T) {
	const src = `func mix(a int8, x float32, s string, ok bool, y float64, b uint16, c int32, d int) (float32, string, int8, bool, float64, uint16, int32, int)
func F(n int8) (float32, string, int8, bool, float64, uint16, int32, int) { return mix(n, 1.5, "ab", true, 2.5, 65535, -4, 5) }`
	onEngines(t, func(e engine) {
		u := e.compile(src, "F", jit.Grant("mix", func(a int8, x float32, s string, ok bool, y float64, b uint16, c int32, d int) (float32, string, int8, bool, float64, uint16, int32, int) {
			growStack(200)
			runtime.GC()
			return -x, s + s, a * 100, !ok, -y, b + 2, c, d
		}))
		onFreshStack(func() {
			e.returns(u, list(-3), float32(-1.5), "abab", int8(-44), false, -2.5, uint16(1), int32(-4), 5)
		})
	})
}

func TestErrorsInScratchOutliveManyOthers(t *testing.T) {
	const src = `type entry struct { name string; err error }
func fail(i int) (string, error)
func F(n int) error {
	var all [2]entry
	for i := range n { all[min(i, 1)].name, all[min(i, 1)].err = fail(i) }
	return all[n&1].err
}`
	onEngines(t, func(e engine) {
		u := e.compile(src, "F", jit.Grant("fail", func(i int) (string, error) { return "", fmt.Errorf("number %d", i) }))
		e.equal(must(u.Call(background, 300))(e)[0].(error).Error(), "number 0")
	})
}
