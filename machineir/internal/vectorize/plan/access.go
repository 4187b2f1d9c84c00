package plan

import (
	"math/bits"
	"slices"

	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// An Access is a load, or the stores of one iteration to one address.
// A store whose stride is zero is that of a counter in memory, and its node is affine.
type Access struct {
	Base   expr.ID // with Offset, the address in iteration 0
	Offset int64
	Stride int64
	Size   int64
	Memory mir.Memory
	alias.Region
	Shape  mir.ShapeID // of a pointer that is loaded
	Pos    core.Pos
	Stored StoreSet // of a load, the stores that may have come before it; of a store, those that it stands for
	Node   expr.ID  // the load, or the value stored
	Mask   expr.ID  // the lanes that must do it

	// Clearance is, of a load, the least by which its offset exceeds the end of
	// a store before it that has the same stride and another base.
	Clearance int64

	Fields    uint8 // of a record: a bit for each byte that the loop asks for
	FieldSize int64 // of a record or a chunk that is stored

	Paired  bool       // whether it is to a record of two words, which is interleaved although it would fit a lane
	Column  int64      // of an interleaved load: which field of its chunk it is
	Vectors [4]expr.ID // of an interleaved store, in the place of Node: its fields and, once packed, its chunks
}

// A StoreSet has a bit for each store of an iteration, in the order of the source. Its last bit stands for all from there on.
type StoreSet uint64

// LaterStores is that last bit.
const LaterStores StoreSet = 1 << 63

// StoreAt returns the set that stands for the store with an index.
func StoreAt(i int) StoreSet { return 1 << min(i, 63) }

// Chunk is how many bytes of a large record are moved at a time.
const Chunk = 16

// Interleaved reports whether an access is to a field or a chunk of records that are not taken as lanes.
func (a *Access) Interleaved() bool { return a.Stride >= Chunk || a.Paired }

// Interleaves reports whether any access is interleaved.
func (p *Plan) Interleaves() bool {
	interleaved := func(a Access) bool { return a.Interleaved() }
	return slices.ContainsFunc(p.Loads, interleaved) || slices.ContainsFunc(p.Stores, interleaved)
}

// ChunkSize returns how many bytes of one record a chunk of an interleaved access holds.
func (a *Access) ChunkSize() int64 { return min(a.Stride, Chunk) }

// ChunkStride returns the distance between the chunks of an interleaved access.
func (a *Access) ChunkStride() int64 { return max(a.Stride, Chunk) }

// SameRecords reports whether two accesses are to fields of one size in the same records.
func (a *Access) SameRecords(b *Access) bool {
	return a.Base == b.Base && a.Stride == b.Stride && a.Size == b.Size
}

// ChunksOf returns the load of the first field in the chunks of a Chunks node, and which of their vectors that is.
func (p *Plan) ChunksOf(x *expr.Node) (first *Access, row int64) {
	n := int64(len(first.Vectors))
	return &p.Loads[x.Imm/n], x.Imm % n
}

// Lane returns the bytes of the lane that holds what an access touches.
func (a *Access) Lane() int { return 1 << bits.Len64(uint64(a.Size-1)) }

// Padded reports whether an access is to a record of three or six bytes, which does not fill its lane.
func (a *Access) Padded() bool { return int(a.Size) != a.Lane() }

// HasGaps reports whether an access is to only some of the bytes of a record.
func (a *Access) HasGaps() bool { return a.Fields != 0 && a.Fields != 1<<a.Size-1 }

// Moves reports whether the address of an access is not known before the loop.
func (p *Plan) Moves(a *Access) bool { return p.Graph.At(a.Base).Segment != 0 }

// Reversed reports whether an access goes through memory against the order of the lanes.
func (p *Plan) Reversed(a *Access) bool { return a.Stride*p.Direction < 0 }

// An Overlap is a run-time alias check between a store and other accesses, whose offsets run from Other.Offset to End.
type Overlap struct {
	Store, Other Access
	End          int64
	// Ordered is whether the others are loads of the same stride, which the store leaves alone if it is behind them.
	// Lead is then the most by which its base may be ahead of theirs or, if the stride is negative, 0.
	Ordered bool
	Lead    int64
}

// Late reports whether a test for overlap must be made in each vector iteration.
func (p *Plan) Late(o *Overlap) bool { return p.Moves(&o.Store) || p.Moves(&o.Other) }
