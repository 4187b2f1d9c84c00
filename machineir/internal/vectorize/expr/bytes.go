package expr

import (
	"slices"

	mir "github.com/residua/residua/machineir"
)

// Ciphers and codecs load a word byte by byte, and store it so. As the bytes of a record are taken from one
// lane and put into one, that leaves an Or of four bytes of one node, which is the node itself or its swap:
//
//	x&255 | (x>>8&255)<<8 | (x>>16&255)<<16 | (x>>24)<<24   is   x
//	x>>24 | (x>>16&255)<<8 | (x>>8&255)<<16 | x<<24         is   ByteSwap(x)
//
// Only words of four bytes are found. One of eight is two of those.

// Word is the size of such a word.
const Word = 4

// A movedByte describes a node that has byte from of a source as its byte to, and is otherwise zero.
type movedByte struct {
	source   ID // None if the node is of any other kind
	from, to int64
}

// joinBytes returns the Or of two nodes if that completes a word, and otherwise None.
func (g *Graph) joinBytes(x, y ID) ID {
	if g.asMovedByte(x).source == None && g.asMovedByte(y).source == None {
		return None
	}
	var termBuffer [2 * Word]ID
	var byteBuffer [2 * Word]movedByte
	terms, bytes := g.appendTerms(termBuffer[:0], x, y), byteBuffer[:0]
	for _, term := range terms {
		bytes = append(bytes, g.asMovedByte(term))
	}
	for _, lowest := range bytes {
		for _, step := range [...]int64{1, -1} {
			var word [Word]movedByte
			complete := lowest.source != None
			for i := range word {
				word[i] = movedByte{lowest.source, lowest.from + step*int64(i), lowest.to + int64(i)}
				complete = complete && slices.Contains(bytes, word[i])
			}
			if !complete {
				continue
			}
			joined := g.movedWord(g.At(x).Type, word[0], word[Word-1])
			for i, term := range terms {
				if !slices.Contains(word[:], bytes[i]) {
					joined = g.Make(mir.Or, g.At(x).Type, joined, term)
				}
			}
			return joined
		}
	}
	return None
}

// appendTerms appends the operands of the Or of two nodes, and of the Ors among those while the list has room.
func (g *Graph) appendTerms(terms []ID, x, y ID) []ID {
	terms = append(terms, x, y)
	for i := 0; i < len(terms) && len(terms) < cap(terms); {
		if n := g.At(terms[i]); n.Op == mir.Or {
			terms[i], terms = n.Args[0], append(terms, n.Args[1])
		} else {
			i++
		}
	}
	return terms
}

// movedWord returns the Or, in type t, of the four bytes that run from one to another.
func (g *Graph) movedWord(t mir.Type, lowest, highest movedByte) ID {
	word := g.BinaryImm(mir.ShrU, lowest.source, 8*min(lowest.from, highest.from))
	if g.At(word).Type == mir.I64 {
		word = g.Convert(mir.Narrow, mir.I32, word)
	}
	if lowest.from > highest.from {
		word = g.Make(mir.ByteSwap, mir.I32, word)
	}
	if t == mir.I64 {
		word = g.Convert(mir.Ext32U, t, word)
	}
	return g.BinaryImm(mir.Shl, word, 8*lowest.to)
}

func (g *Graph) asMovedByte(n ID) (b movedByte) {
	x := g.At(n)
	if by, ok := g.shiftInBytes(x); ok && x.Op == mir.Shl {
		n, b.to = x.Args[0], by
	}
	if b.to < int64(x.Type.Size()-1) && !g.At(n).Range.Within(LaneRange(1, false)) {
		return movedByte{}
	}
	for {
		x = g.At(n)
		switch by, ok := g.shiftInBytes(x); {
		case ok && x.Op != mir.Shl && b.from+by < int64(x.Type.Size()):
			b.from += by
		case x.Op == mir.Narrow, x.Op.IsExtension() && b.from < int64(x.Op.Info().Width):
		default:
			b.source = n
			return b
		}
		n = x.Args[0]
	}
}

// shiftInBytes reports whether a node is a shift by whole bytes, and by how many.
func (g *Graph) shiftInBytes(x *Node) (int64, bool) {
	bits, known := g.Known(x.Args[1])
	shifts := x.Op == mir.Shl || x.Op == mir.ShrU || x.Op == mir.ShrS
	return bits / 8 & int64(x.Type.Size()-1), shifts && known && bits >= 0 && bits%8 == 0
}
