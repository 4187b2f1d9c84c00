package gen

// This file writes loops over blocks, as a cipher has: each takes the words of a block, mixes them with a key and a
// counter, and stores them. Most blocks are independent, and some only just are not.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/residua/residua/core/op"
)

// BlockLoop returns loop n of one fixed, endless series of loops over blocks, as Go source and as several calls.
// They work in place, between slices at awkward distances, and on a key and a counter that lie in the blocks.
func BlockLoop(n uint64, calls int) (source string, cases []Case, err error) {
	w := &blockWriter{loopWriter: &loopWriter{Rand: rand.New(rand.NewPCG(n, 0x626c6b))}}
	return loopCases(w.function(), calls, w.call)
}

// A blockWriter writes func Loop(dst, src []…, state []uint32, n, k int).
type blockWriter struct {
	*loopWriter
	element, word goType
	words         int    // in a block
	stride        int    // the elements from one block to the next
	index         string // of an element of the block in hand, with %d for its place there
	counter       string
	bigEndian     bool
}

// parts returns how many elements make a word.
func (w *blockWriter) parts() int { return int(w.word.kind.Bits() / w.element.kind.Bits()) }

func (w *blockWriter) function() string {
	u8, u16, u32, u64 := goType{"uint8", op.U8}, goType{"uint16", op.U16}, goType{"uint32", op.U32}, goType{"uint64", op.U64}
	w.word = among(w.loopWriter, u32, u32, u32, u32, u64)
	w.element, w.bigEndian = among(w.loopWriter, u8, u8, u8, u8, u16, u32, w.word), w.oneIn(3)
	w.words = among(w.loopWriter, 1, 2, 2, 2, 4, 4, 4, 4, 8, 8, 16, among(w.loopWriter, 3, 5, 12, 20))
	w.stride = w.words*w.parts() + among(w.loopWriter, 0, 0, 0, 0, 0, 0, w.IntN(6))
	w.counter = among(w.loopWriter, "count", "key[4]", "key[4]")
	w.line("package loop\n\nimport (\n\"encoding/binary\"\n\"math/bits\"\n)\n\nvar _ binary.ByteOrder\n")
	w.line("func Loop(dst, src []%v, state []uint32, n, k int) (uint32, %v, int) {", w.element, w.word)
	w.line("key := (*[8]uint32)(state)\ncount, chain, spare := key[5], %v(k), 0", w.word)
	if w.oneIn(4) { // With a collector, slicing is lowered in another way.
		w.line("spare = cap(append([]int(nil), n)[:1:1])")
	}
	advance := w.header()
	w.body()
	w.line("%s\n}\nreturn count, chain, spare + len(src) + len(dst)\n}", advance)
	return w.text.String()
}

// header opens the loop, and returns the statement that must end its body.
func (w *blockWriter) header() (advance string) {
	w.index = "%d"
	switch w.IntN(6) {
	case 0, 1, 2:
		fits := fmt.Sprint(" >= ", w.stride)
		w.line("for len(src)%s {\nd, s := dst, src", among(w.loopWriter, fits+" && len(dst)"+fits, fits, " > 0"))
		return fmt.Sprintf("dst, src = dst[%d:], src[%[1]d:]", w.stride)
	case 3:
		w.line("for i := 0; i < len(src); i += %d {\nd, s := dst[i:], src[i:]", w.stride)
	case 4:
		w.line("for i := 0; i+%d <= len(src); i += %[1]d {\nd, s := dst[i:i+%[1]d], src[i:i+%[1]d]", w.stride)
	default:
		w.line("for i := range n {\nd, s := dst, src")
		w.index = fmt.Sprint(w.stride, "*i+%d")
	}
	return ""
}

// body writes a block cipher, which loads its block first, or a stream cipher, which loads each word just before it stores it.
func (w *blockWriter) body() {
	streams, countsFirst := w.oneIn(2), w.oneIn(4)
	step := fmt.Sprintf("%s += %d", w.counter, among[uint32](w.loopWriter, 1, 1, 1, 3, 1<<32-1))
	w.line("_ = s")
	if countsFirst {
		w.line("%s", step)
	}
	for i := range w.words {
		if streams {
			w.line("x%d := %v(%s + key[%d])", i, w.word, w.counter, w.IntN(4))
		} else {
			w.line("x%d := %s", i, w.loadWord("s", i))
		}
	}
	w.rounds()
	if w.oneIn(4) {
		w.hazard()
	}
	order, bytewise := w.Perm(w.words), streams && w.oneIn(4)
	if !w.oneIn(3) {
		slices.Sort(order)
	}
	for _, i := range order {
		if streams && !bytewise {
			w.line("x%d ^= %s", i, w.loadWord("s", w.mostly(i, w.words)))
		}
		w.storeWord(i, bytewise)
	}
	if !countsFirst {
		w.line("%s", step)
	}
}

// mostly returns i, and once in some loops another number below n.
func (w *blockWriter) mostly(i, n int) int {
	if w.oneIn(16 * w.words) {
		return w.IntN(n)
	}
	return i
}

func (w *blockWriter) rounds() {
	w.line("for r := range %s {\n_ = r", among(w.loopWriter, "k", "k", "2", "40"))
	for i := range w.words {
		term := among(w.loopWriter, "key[1]", "key[2]", "uint32(r)", "0x9e3779b9", among(w.loopWriter, "key[r&3]", w.counter))
		w.line("x%d %s= bits.RotateLeft%d(x%d, %d) + %v(%s)",
			i, among(w.loopWriter, "+", "^"), w.word.kind.Bits(), w.IntN(w.words), among(w.loopWriter, 7, 8, 16, -3), w.word, term)
	}
	w.line("}")
}

// hazard writes what may tie a block to another, or end the loop.
func (w *blockWriter) hazard() {
	switch w.IntN(7) {
	case 0:
		w.line("x0 ^= chain\nchain = x0")
	case 1:
		w.line("chain += x0")
	case 2:
		w.line("if x0&127 == 3 {\nbreak\n}")
	case 3:
		w.line("if x0&3 == 0 {\n%s++\n}", w.counter)
	case 4:
		w.line("%s += 2\nx0 += %v(%[1]s)", w.counter, w.word)
	case 5:
		w.line("x0 += %v(state[k&7])", w.word)
	default:
		w.line("x0 += %s", w.loadWord(among(w.loopWriter, "s", "d"), w.IntN(2*w.words)))
	}
}

// at returns the element of a slice that holds a part of a word, counted from its lowest.
func (w *blockWriter) at(slice string, word, part int) string {
	if w.bigEndian {
		part = w.parts() - 1 - part
	}
	return slice + "[" + fmt.Sprintf(w.index, word*w.parts()+part) + "]"
}

// byLibrary returns, now and then, the receiver and the slice with which package binary would access a word.
func (w *blockWriter) byLibrary(slice string, word int) (order, bytes string, ok bool) {
	order = "binary.LittleEndian"
	if w.bigEndian {
		order = "binary.BigEndian"
	}
	return order, slice + "[" + fmt.Sprintf(w.index, word*w.parts()) + ":]", w.element.kind == op.U8 && w.stride%3 == 1
}

// partOrder returns the order in which the parts of a word are accessed: rising, or with the highest first, or any.
func (w *blockWriter) partOrder() []int {
	order := w.Perm(w.parts())
	if !w.oneIn(4 * w.words) {
		slices.Sort(order)
	}
	if w.oneIn(4) {
		order = append(order[len(order)-1:], order[:len(order)-1]...)
	}
	return order
}

func (w *blockWriter) loadWord(slice string, word int) string {
	if order, bytes, ok := w.byLibrary(slice, word); ok {
		return fmt.Sprintf("%s.Uint%d(%s)", order, w.word.kind.Bits(), bytes)
	}
	var terms []string
	for _, part := range w.partOrder() {
		terms = append(terms, fmt.Sprintf("%v(%s)<<%d", w.word, w.at(slice, word, w.mostly(part, w.parts())), part*int(w.element.kind.Bits())))
	}
	return "(" + strings.Join(terms, " | ") + ")"
}

// storeWord stores a word, or bytewise each part's Xor with that of the source.
func (w *blockWriter) storeWord(word int, bytewise bool) {
	if order, bytes, ok := w.byLibrary("d", word); ok && !bytewise {
		w.line("%s.PutUint%d(%s, x%d)", order, w.word.kind.Bits(), bytes, word)
		return
	}
	for _, part := range w.partOrder() {
		value := fmt.Sprintf("%v(x%d >> %d)", w.element, word, w.mostly(part, w.parts())*int(w.element.kind.Bits()))
		if bytewise {
			value += " ^ " + w.at("s", word, part)
		}
		w.line("%s = %s", w.at("d", word, w.mostly(part, w.parts())), value)
	}
}

// call makes arguments. The distances between slices that share a buffer are near those at which a vector iteration stops being safe.
func (w *blockWriter) call() Case {
	size, blocks := int(w.element.kind.Bits()/8), among(w.loopWriter, w.IntN(20), 16+w.IntN(70), 16+w.IntN(70), 64)
	length, margin := blocks*w.stride, 8*(8*w.stride+8)
	buffer := func() []byte { return w.buffer(w.element.kind, length+2*margin, 1) }
	c := Case{Buffers: [][]byte{buffer()}}
	dst, src, state := Arg{Offset: size * margin, Len: length}, Arg{Offset: size * margin, Len: length}, Arg{Len: 8, Cap: 8}
	switch w.IntN(6) {
	case 0:
		src.Buffer, c.Buffers = 1, append(c.Buffers, buffer())
	case 1: // The blocks are transformed in place.
	case 2:
		dst.Offset += size * among(w.loopWriter, 1, 1, -1)
	case 3:
		dst.Offset -= size * w.IntN(w.stride)
	default:
		distance := w.stride*among(w.loopWriter, 0, 1, 3, 4, 7, 8, 15, 16, 31, 32, 64) + among(w.loopWriter, 0, 1, -1, w.IntN(w.stride))
		dst.Offset += size * distance * among(w.loopWriter, 1, 1, 1, -1)
	}
	if w.oneIn(5) {
		state.Offset = (dst.Offset + size*w.IntN(length+1)) &^ 3
	} else {
		state.Buffer, c.Buffers = len(c.Buffers), append(c.Buffers, w.buffer(op.U32, 8, 2))
	}
	for _, slice := range []*Arg{&dst, &src} {
		if w.oneIn(6) {
			slice.Len = among(w.loopWriter, w.IntN(length+1), max(length-1, 0), length+1)
		}
		slice.Cap = slice.Len
	}
	c.Args = []Arg{dst, src, state, {Bits: uint64(blocks)}, {Bits: w.Uint64N(5)}}
	return c
}
