package gen

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Edges returns the canonical bits of the values of a scalar kind at which operations tend to go wrong.
func Edges(k op.Kind) []uint64 {
	if k == op.Bool {
		return []uint64{0, 1}
	}
	var edges []uint64
	if k.IsInt() {
		least, greatest := k.Limits()
		width := uint64(k.Bits())
		for _, x := range []uint64{0, 1, 2, 3, 7, 10, width - 1, width, 1 << (width / 2), greatest/2 + 1, greatest - 1, greatest, least, 0x0123456789abcdef} {
			edges = append(edges, k.Wrap(x), k.Wrap(-x))
		}
		return edges
	}
	sign := uint64(1) << (k.Bits() - 1)
	for _, f := range []float64{0, 0.5, 1, 1.5, 2.5, 128, 255.5, 32768.5, 0x1p31, 0x1p31 + 0.5, 0x1p32, 0x1p52 + 1, 0x1p63, 0x1p64, 1e30, math.Inf(1), math.NaN()} {
		edges = append(edges, k.FloatBits(f), k.FloatBits(f)^sign)
	}
	infinity := k.FloatBits(math.Inf(1))
	return append(edges, 1, infinity-1, infinity+1) // the least, the greatest, and a signalling NaN
}

func (g *generator) bits(k op.Kind) uint64 {
	switch {
	case k == op.Bool || g.chance(4):
		return oneOf(g, Edges(k))
	case k.IsFloat():
		return k.FloatBits(float64(g.IntN(400)-200) / 8)
	case g.chance(4):
		return k.Wrap(g.Uint64() >> g.IntN(64))
	}
	return k.Wrap(uint64(g.IntN(24) - 4))
}

// contents returns n elements of a type that holds no views.
func (g *generator) contents(elem *core.Type, n int) []byte {
	t := core.ArrayOf(n, elem)
	bytes := make([]byte, t.Size())
	for _, word := range t.AppendWords(nil) {
		encoded := binary.LittleEndian.AppendUint64(nil, g.bits(word.Kind))
		copy(bytes[word.Offset:], encoded[:word.Kind.Bits()/8])
	}
	return bytes
}

// maxLen is the most elements in a buffer.
const maxLen = 40

func (g *generator) arguments(params []*core.Type) Case {
	c := Case{Program: g.program, Args: make([]Arg, len(params))}
	var elems []*core.Type
	var written []bool
	for i, t := range params {
		if !t.Kind().IsView() {
			c.Args[i] = Arg{Bits: g.bits(t.Kind()), Constant: true}
			continue
		}
		buffer := g.IntN(len(elems) + 1)
		if same := slices.IndexFunc(elems, t.Elem().Equal); same >= 0 && g.chance(3) {
			buffer = same
		}
		if buffer == len(elems) || !elems[buffer].Equal(t.Elem()) && t.Elem() != core.U8 {
			buffer, elems, written = len(elems), append(elems, t.Elem()), append(written, false)
			c.Buffers = append(c.Buffers, g.contents(t.Elem(), 1+g.IntN(maxLen)))
		}
		size := int(t.Elem().Size())
		total := min(len(c.Buffers[buffer])/size, maxLen)
		first := g.IntN(1 + g.IntN(total))
		if g.chance(2) { // so that views of one buffer often meet at small indexes
			first %= 2
		}
		length := total - first - g.IntN(1+g.IntN(total-first+1))
		c.Args[i] = Arg{Buffer: buffer, Offset: first * size, Len: length, Cap: total - first}
		written[buffer] = written[buffer] || t.Writable()
	}
	for i, t := range params {
		if t.Kind().IsView() {
			c.Args[i].Constant = !written[c.Args[i].Buffer]
		}
	}
	return c
}
