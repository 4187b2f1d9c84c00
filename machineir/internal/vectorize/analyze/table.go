package analyze

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// A load from a constant table of up to 256 entries, at an index that depends on the data, touches no memory
// in vector code: the entries become constants, and shuffles pick them. Wider entries are looked up a byte at a time.

// lookup returns the node of such a load, or None for any other.
func (w *flattener) lookup(in *mir.Instr) expr.ID {
	g, e, size := w.g, w.fn.editor, int64(w.fn.f.AccessSize(in))
	address, offset := e.Offset(in.Args[0])
	table, scaled := e.Operands(address, mir.PtrAdd)
	if in.Memory != mir.Constant || in.Type == mir.Ptr || scaled == mir.NoValue {
		return expr.None
	}
	table, start := e.Offset(table)
	index, stride := scaled, int64(1)
	if x, shift, ok := e.WithConst(scaled, mir.Shl); ok && uint64(shift) < 8 {
		index, stride = x, 1<<shift
	}
	n := w.use(index)
	r, data := w.indexRange(index, in.Block), &e.Program.Data
	if _, _, affine := g.Parts(n); affine || e.Instr(table).Op != mir.DataAddr || r.Bits() > 32 || r.High-r.Low >= expr.MaxTable {
		return expr.None
	}
	// Entries outside the data are never asked for, but addresses are not known yet.
	start += offset + in.Imm + r.Low*stride
	end := start + (r.High-r.Low)*stride + size
	if i, _ := slices.BinarySearch(data.Addresses, start-7); i < len(data.Addresses) && data.Addresses[i] < end || end > data.Known() && data.Known() < int64(len(data.Bytes)) {
		return expr.None
	}
	n = g.BinaryImm(mir.Sub, n, r.Low)
	bits, plane := g.Const(mir.I64, 0), make([]byte, r.High-r.Low+1)
	for b := range size {
		for i := range plane {
			plane[i] = 0
			if at := start + int64(i)*stride + b; 0 <= at && at < data.Known() {
				plane[i] = data.Bytes[at]
			}
		}
		bits = g.Binary(mir.Or, g.BinaryImm(mir.Shl, g.Lookup(string(plane), n), 8*b), bits)
	}
	return loaded(g, in, bits, size)
}

// indexRange returns the values that an index has where a block uses it, given the checks that it must have passed.
func (w *flattener) indexRange(index mir.Value, b mir.BlockID) facts.Interval {
	f, r := w.fn.f, w.g.At(w.use(index)).Range
	for _, x := range f.Blocks[b].Code {
		if check := &f.Instrs[x]; check.Op == mir.Check && check.Cond == mir.ULt && check.Args[0] == index {
			// Vector code bails out if any check of the block fails in a lane that runs it, so their order is of no account.
			if length, known := f.Const(check.Args[1]); known && length > max(r.Low, 0) && r.High >= 0 {
				r = r.Intersect(facts.Between(0, length-1))
			}
		}
	}
	return r
}

// joinLookups returns a record whose bytes are all entries of one table as a single lookup, given its fields in order. Otherwise it returns None.
func joinLookups(g *expr.Graph, fields []expr.ID, t mir.Type) expr.ID {
	first, indices := g.At(g.LookupOf(fields[0])).Key, g.Const(t, 0)
	for i, field := range fields {
		x := g.At(g.LookupOf(field)).Key
		if x.Op != expr.Table || x.Imm != first.Imm {
			return expr.None
		}
		indices = g.Binary(mir.Or, g.BinaryImm(mir.Shl, g.Convert(mir.Ext8U, t, x.Args[0]), 8*int64(i)), indices)
	}
	return g.Intern(expr.Key{Op: expr.Table, Type: t, Args: [3]expr.ID{indices}, Imm: first.Imm})
}
