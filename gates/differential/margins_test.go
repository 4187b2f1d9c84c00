//go:build amd64 || arm64

package differential

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/gen"
)

// A margin is code that a slightly wrong compiler gets wrong only for a few inputs, which random ones seldom hit.
// It is the body of a function of the byte slices a and b and the integers i, j and k, whose result is r.
type margin struct {
	name, body string
	lengths    []int // of a; b has 400 bytes
	distances  []int // from a up to b, which share a buffer
	i, j, k    []int
	specialize bool // whether to run it with static integers too
}

func margins() []margin {
	small, apart := []int{-1, 0, 2, 4, 5}, []int{600}
	return []margin{
		{name: "capacity", body: "s := a[i:j:k]; r = 10*cap(s) + len(s)", lengths: []int{4}, i: small, j: small, k: small},
		{name: "capacity below the length", body: "r = cap(a[i:len(a):k])", lengths: []int{4}, i: small, k: small},
		{name: "static capacity", body: "var l [4]byte; s := l[i:j:k]; r = 10*cap(s) + len(s)", i: []int{0, 2}, j: small, k: small, specialize: true},
		{name: "static overlapping copy", body: "var l [4]byte; l[0], l[1], l[2] = 1, 2, 3; copy(l[i:], l[j:]); r = int(le.Uint32(l[:]))",
			i: []int{0, 1}, j: []int{0, 1}, specialize: true},
		{name: "parameters that share an element", body: "a[i] = 5; b[0] = 6; r = int(a[i])", lengths: []int{4}, distances: []int{0, 2}, i: []int{0, 2}, specialize: true},
		{name: "last word", body: "r = int(le.Uint32(a[i:]))", lengths: []int{3, 4, 5}, i: small},
		{name: "static last word", body: "var l [5]byte; l[4] = 1; r = int(le.Uint32(l[i:j]))", i: small, j: small, specialize: true},
		{name: "nil to an empty array", body: "var s []byte; if i > 0 { s = a }; r = len((*[0]byte)(s)[:])", i: small},
		{name: "unused quotient", body: "_ = len(a) / i", i: small, specialize: true},
		{name: "unused shift", body: "_ = i << (len(a) - 4)", lengths: []int{3, 4}, i: []int{1}, specialize: true},
		{name: "known element past an array", body: "a[2] = 5; r = int((*[2]byte)(a)[i])", lengths: []int{3}, i: small, specialize: true},
		{name: "rounding up from a tie", body: "r = int(math.Float64bits(float64(uint64(i)))) ^ int(math.Float32bits(float32(uint64(i))))",
			i: []int{math.MinInt64 + 1<<10, math.MinInt64 + 1<<10 + 1, math.MinInt64 + 1<<39, math.MinInt64 + 1<<39 + 1}},
		{name: "narrow store over a wide one", body: "s := (*[8]byte)(a); le.PutUint32(s[:], uint32(i)); s[0] = 1", lengths: []int{8}, i: small},
		{name: "store across two records", body: "r = int(a[4*i]); le.PutUint16(a[4*j+3:], 7); r += int(a[4*i])", lengths: []int{24}, i: small, j: []int{1, 3}},
		{name: "records of two arrays", body: "r = int(a[4*i]); b[4*j+1] = 7; r += int(a[4*i])", lengths: []int{24}, distances: []int{-1, 0}, i: small, j: small},
		{name: "store between the bytes of a word", body: "s, t := (*[2]byte)(a), (*[2]byte)(b); x := uint16(s[0]); t[0] = 9; r = int(x | uint16(s[1])<<8)",
			lengths: []int{2}},
		{name: "lower index second", body: "for x := i; x < k; x++ { r = r*r + int(a[x]); r ^= int(a[x-1]) }", lengths: []int{4}, i: small, k: small},
		{name: "inclusive counter that wraps", body: "for x := i; x <= j; x++ { r = r*r + int(a[x-i]) }",
			lengths: []int{8}, i: []int{math.MaxInt - 2}, j: []int{math.MaxInt - 1, math.MaxInt}},
		{name: "inclusive limit", body: "for x := i; x <= len(a); x++ { r = r*31 + int(a[x]) }", lengths: []int{4}, i: small},
		{name: "invariant load after a check", body: "for x := range k { r += int(b[x*x]); r += int(a[i]) }", lengths: []int{4}, i: small, k: small},
		{name: "store before a carried load", body: "b = b[:len(a)]; for x := 1; x < len(a); x++ { b[x] = 7; a[x] = a[x-1] + 1 }; " +
			"for x := 0; x < len(a)-1; x++ { a[i&3] = 9; a[x+1] = a[x] + 1 }", lengths: []int{8}, distances: []int{-1, 0, 1}, i: small},
		{name: "short last record", body: "for x := range k { r += int(a[4*x] ^ a[4*x+1] ^ a[4*x+2]) }", lengths: []int{254, 255, 256}, k: []int{64}},
		{name: "indexes of two signs", body: "for x := range k { r += int(a[x+i] ^ a[x+j]) }", lengths: []int{300}, i: []int{-1, 1}, j: []int{-1, 1}, k: []int{256}},
		{name: "masked store in a tail", body: "for x := range k { if a[x] < 200 { b[x] = 1 } }", lengths: []int{300}, distances: apart, k: []int{70, 131}},
		{name: "store near the later of two loads", body: "for x := range k { b[x] = a[x] + a[x+60] }",
			lengths: []int{400}, distances: []int{16, 61, 64, 70, 128, 140, 256, 270}, k: []int{330}},
		{name: "store below a falling load", body: "for x := k - 1; x >= 0; x-- { b[x] = a[x] + 1 }", lengths: []int{300}, distances: []int{-8, -1, 1, 8}, k: []int{300}},
		{name: "quotient that no iteration takes", body: "for _, x := range a { if x > 100 { if j < -1 { r += i / j } } }",
			lengths: []int{300}, i: []int{math.MinInt}, j: []int{-2, -1, 0}},
		{name: "sum that wraps on one path", lengths: []int{256, 300},
			body: "var s int32; for _, x := range a { if x == 0 { s = int32(int8(s + 1)) } else { s += int32(x) } }; r = int(s)"},
		{name: "sum of large bytes", body: "for _, x := range a { r += int(x) }", lengths: []int{300}},
	}
}

// calls returns a case for each combination of the margin's inputs. One that it does not list is 0.
func (m margin) calls() []gen.Case {
	const start, room = 8, 1024
	buffer := make([]byte, room)
	for i := range buffer {
		buffer[i] = byte(i * i % 241)
	}
	combinations := [][]int{nil}
	for _, values := range [][]int{m.lengths, m.distances, m.i, m.j, m.k} {
		if values == nil {
			values = []int{0}
		}
		var longer [][]int
		for _, prefix := range combinations {
			for _, v := range values {
				longer = append(longer, append(slices.Clip(prefix), v))
			}
		}
		combinations = longer
	}
	var calls []gen.Case
	for _, c := range combinations {
		calls = append(calls, gen.Case{Buffers: [][]byte{buffer}, Args: []gen.Arg{
			{Offset: start, Len: c[0], Cap: c[0]}, {Offset: start + c[1], Len: 400, Cap: 400},
			{Bits: uint64(c[2])}, {Bits: uint64(c[3])}, {Bits: uint64(c[4])},
		}})
	}
	return calls
}

func TestMargins(t *testing.T) {
	t.Parallel()
	for _, m := range margins() {
		t.Run(m.name, func(t *testing.T) {
			source := "package p\nimport (\"encoding/binary\"; \"math\")\nvar _ binary.ByteOrder\nconst _ = math.Pi\n" +
				"func F(a, b []byte, i, j, k int) (r int) {\n" + strings.ReplaceAll(m.body, "le.", "binary.LittleEndian.") + "\nreturn r\n}\n"
			p, err := gosrc.Compile("margin.go", []byte(source), "F")
			if err != nil {
				t.Fatal(err)
			}
			engines, err := Engines(p)
			if err != nil {
				t.Fatal(err)
			}
			for _, call := range m.calls() {
				call.Program = p
				var residual []Engine
				if m.specialize {
					residual, err = unitsFor(call, []bool{false, false, true, true, true})
				}
				if err == nil {
					err = Compare(call, slices.Concat(engines, residual))
				}
				if err != nil {
					t.Fatalf("%+v: %v", call.Args, err)
				}
			}
		})
	}
}
