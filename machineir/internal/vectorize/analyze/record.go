package analyze

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// Where an iteration takes a few fields of a small record, the record is loaded or
// stored as one integer lane, and shifts take it apart or put it together: rgb[3*i]
// and rgb[3*i+2] are bits 0 to 7 and 16 to 23 of one load. Records of three or six
// bytes are padded to lanes of four or eight on the way in, and unpadded on the way out.

func isField(a *plan.Access) bool { return a.Stride > a.Size }

func isUnjoined(store *plan.Access) bool {
	return isField(store) && store.Stored != 0 && store.FieldSize == 0
}

// fitsLane reports whether records of a size can be lanes.
func fitsLane(target plan.Target, size int64) bool {
	return size == 2 || size == 4 || size == 8 || (size == 3 || size == 6) && target >= plan.AVX2
}

// recordSize returns the bytes of the record that a field is taken from or put into. In a large record a word takes that part.
func recordSize(field *plan.Access) int64 {
	if field.Interleaved() {
		return expr.Word
	}
	return field.Stride
}

// holds reports whether a field lies in a record.
func holds(record, field *plan.Access) bool {
	return record.Base == field.Base && record.Stride == field.Stride &&
		record.Offset <= field.Offset && field.Offset+field.Size <= record.Offset+record.Size
}

// bytesOf returns a bit for each byte of a record that a field takes.
func bytesOf(record, field *plan.Access) uint8 {
	return (1<<field.Size - 1) << (field.Offset - record.Offset)
}

func recordType(a *plan.Access) mir.Type { return expr.IntLane(a.Lane()).Scalar() }

// loadField returns the node of a load of a field. A record starts at the lowest of the fields that are loaded with its first.
func (m *accesses) loadField(in *mir.Instr, field plan.Access) expr.ID {
	g, p := m.g, m.plan
	i := slices.IndexFunc(p.Loads, func(record plan.Access) bool { return record.Fields != 0 && holds(&record, &field) })
	if i < 0 {
		whole, o := field, mir.Load
		i, whole.Size, whole.Fields = len(p.Loads), recordSize(&field), 1
		whole.Offset -= m.loadedBelow(in, whole.Size-field.Size)
		if whole.Size == 2 {
			o = mir.Load16U
		}
		m.addLoad(o, recordType(&whole), whole, false)
	}
	if g.Refused() {
		return expr.None
	}
	record := &p.Loads[i]
	record.Stored, record.Fields = record.Stored|field.Stored, record.Fields|bytesOf(record, &field)
	record.Clearance = min(record.Clearance, field.Clearance)
	return loaded(g, in, g.BinaryImm(mir.ShrU, record.Node, 8*(field.Offset-record.Offset)), field.Size)
}

// loadedBelow returns how far below a load, up to a limit, another one reaches that follows it without a check between them.
// Code that reads a word often starts with the highest byte, so that one check serves for all.
func (m *accesses) loadedBelow(in *mir.Instr, limit int64) (below int64) {
	f := m.fn.f
	code := f.Blocks[in.Block].Code
	for _, x := range code[slices.IndexFunc(code, func(x mir.Value) bool { return &f.Instrs[x] == in }):] {
		other := &f.Instrs[x]
		if other.Op == mir.Check {
			break
		}
		if other.Op == in.Op && other.Args[0] == in.Args[0] && in.Imm-other.Imm <= limit {
			below = max(below, in.Imm-other.Imm)
		}
	}
	return below
}

// loaded returns what a load of size bytes gives, if those are the low ones of an integer.
func loaded(g *expr.Graph, in *mir.Instr, x expr.ID, size int64) expr.ID {
	if in.Type.Size() < g.At(x).Type.Size() {
		x = g.Convert(mir.Narrow, mir.I32, x)
	}
	switch {
	case in.Type.IsFloat():
		return g.Convert(mir.Bitcast, in.Type, x)
	case int64(in.Type.Size()) > size:
		return g.Convert(expr.Extension(int(size), in.Op.Is(mir.Signed)), in.Type, x)
	}
	return x
}

// joinFields turns the stores of each record's fields into one store, in the place of that of the first field.
func (m *accesses) joinFields() {
	g, p := m.g, m.plan
	for first := nextField(p.Stores); first != nil && !g.Refused(); first = nextField(p.Stores) {
		switch {
		case !first.Interleaved():
			*first = m.joinRecord(*first)
		case first.Size < expr.Word:
			*first = m.joinWord(*first)
		default:
			*first = m.joinChunk(*first)
		}
	}
	// A load of bytes beyond the last field is in bounds only if a further record is, so the last one is left to the scalar loop.
	// A field that is only loaded after an exit may not exist either.
	if chunkLoads(p.Loads) || slices.ContainsFunc(p.Loads, func(a plan.Access) bool { return a.Fields != 0 && (a.Fields>>(a.Size-1) == 0 || m.path.passedExit) }) {
		m.limiter.leaveLast()
	}
	p.Stores = slices.DeleteFunc(p.Stores, func(s plan.Access) bool { return s.Stored == 0 })
}

// nextField returns the store to join next: the lowest of the smallest fields, so that words are complete before their chunks.
func nextField(stores []plan.Access) (first *plan.Access) {
	for i := range stores {
		if s := &stores[i]; isUnjoined(s) && (first == nil || cmp.Or(cmp.Compare(s.Size, first.Size), cmp.Compare(s.Offset, first.Offset)) < 0) {
			first = s
		}
	}
	return first
}

// joinRecord returns the store of the record that starts at a field, and leaves the stores of its fields standing for none.
func (m *accesses) joinRecord(record plan.Access) plan.Access {
	g := m.g
	record.FieldSize, record.Size, record.Stored = record.Size, recordSize(&record), 0
	t := recordType(&record)
	record.Node = g.Const(t, 0)
	var fields [8]expr.ID // by offset
	for i := range m.plan.Stores {
		s := &m.plan.Stores[i]
		if !isUnjoined(s) || !holds(&record, s) {
			continue
		}
		if s.Mask != record.Mask || record.Fields&bytesOf(&record, s) != 0 || s.Size != record.FieldSize || (s.Offset-record.Offset)%s.Size != 0 {
			g.Refuse(refusal.Scattered)
		}
		field := s.Node
		fields[s.Offset-record.Offset] = field
		if from := g.At(field).Type; from.IsFloat() {
			field = g.Convert(mir.Bitcast, from.AsInt(), field)
		}
		field = m.limiter.convert(expr.Extension(int(s.Size), false), t, field)
		record.Node = g.Binary(mir.Or, g.BinaryImm(mir.Shl, field, 8*(s.Offset-record.Offset)), record.Node)
		record.Fields, record.Stored, s.Stored = record.Fields|bytesOf(&record, s), record.Stored|s.Stored, 0
	}
	if record.FieldSize == 1 {
		record.Node = cmp.Or(joinLookups(g, fields[:record.Size], t), record.Node)
	}
	if record.HasGaps() && !m.plan.Target.Masks(record.FieldSize) {
		g.Refuse(refusal.NeedsMaskedStore)
	}
	if record.Padded() && (record.HasGaps() || record.Mask != expr.Always) {
		g.Refuse(refusal.Scattered)
	}
	return record
}
