package pack

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// The orders of a Shuffle that take, of both operands, the lower or the upper 8 bytes, and the even or the odd 4.
var (
	halves    = [2]int64{0b01_00_01_00, 0b11_10_11_10}
	alternate = [2]int64{0b10_00_10_00, 0b11_01_11_01}
)

// swapMiddle is the order that turns x0 x1 y0 y1 into x0 y0 x1 y1.
const swapMiddle = 0b11_01_10_00

func (k *packer) shuffle(x, y expr.ID, order int64) expr.ID {
	return k.g.Intern(expr.Key{Op: mir.Shuffle, Type: k.g.At(x).Type, Packed: true, Args: [3]expr.ID{x, y}, Imm: order})
}

// transposed returns vector i of the transposition, within each 16 bytes, of two or four vectors.
func (k *packer) transposed(vectors []expr.ID, i int64) expr.ID {
	if len(vectors) == 2 {
		return k.shuffle(vectors[0], vectors[1], halves[i])
	}
	return k.shuffle(k.shuffle(vectors[0], vectors[1], halves[i/2]), k.shuffle(vectors[2], vectors[3], halves[i/2]), alternate[i%2])
}

// column packs an interleaved load.
func (k *packer) column(x *expr.Node, lane mir.Type) expr.ID {
	a := &k.plan.Loads[x.Imm]
	first := slices.IndexFunc(k.plan.Loads, func(b plan.Access) bool {
		return b.SameRecords(a) && b.Offset == a.Offset-a.Column*a.Size
	})
	// The columns share the chunks, which thus belong to the first segment that loads any of them.
	segment := x.Segment
	for _, b := range k.plan.Loads {
		if b.Interleaved() && b.SameRecords(a) && b.Offset-b.Column*b.Size == k.plan.Loads[first].Offset {
			segment = min(segment, k.g.At(b.Node).Segment)
		}
	}
	rows := make([]expr.ID, a.ChunkSize()/a.Size)
	for row := range rows {
		rows[row] = k.placed(expr.Key{Op: expr.Chunks, Type: lane.AsInt(), Args: x.Args, Imm: int64(first*len(a.Vectors) + row)}, segment)
	}
	var column expr.ID
	if a.Paired {
		column = k.shuffle(rows[0], rows[1], alternate[a.Column])
	} else {
		column = k.transposed(rows, a.Column)
	}
	if lane.IsFloat() {
		return k.vector(mir.Bitcast, lane, column)
	}
	return column
}

// rows replaces the fields of an interleaved store with vectors of its chunks.
func (k *packer) rows(s *plan.Access) {
	columns := make([]expr.ID, s.Size/s.FieldSize)
	for i := range columns {
		columns[i] = k.lanes(s.Vectors[i], int(s.FieldSize))
	}
	for i := range columns {
		s.Vectors[i] = k.transposed(columns, int64(i))
		if s.Paired {
			s.Vectors[i] = k.shuffle(s.Vectors[i], s.Vectors[i], swapMiddle)
		}
	}
}
