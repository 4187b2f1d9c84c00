package region

import (
	"reflect"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/slab"
	"github.com/residua/residua/x64native/internal/trace"
)

// A coreWriter writes a program of one function, declaring what its instructions name.
// Regions come with their block parameters worked out, so package build would only add time.
type coreWriter struct {
	library *trace.Source
	program *core.Program
	f       *core.Func
	at      core.BlockID
	pos     core.Pos

	externs       map[string]reflect.Value
	externIndexes map[string]int
	hosts         []any
	concretes     map[*trace.Concrete]int
	places        map[core.Pos]core.Pos
	types         []*core.Type          // a buffer
	values        slab.Slab[core.Value] // of operands and results, which the collector marks sooner in a few large arrays
}

func newCoreWriter(library *trace.Source) *coreWriter {
	f := &core.Func{Name: "region", Results: []*core.Type{core.Int}, InferEffects: true}
	return &coreWriter{
		library: library, program: &core.Program{Funcs: []*core.Func{f}}, f: f, externs: map[string]reflect.Value{},
		externIndexes: map[string]int{}, concretes: map[*trace.Concrete]int{}, places: map[core.Pos]core.Pos{0: 0},
	}
}

// place sets the position of what follows to one of the library's.
func (w *coreWriter) place(pos core.Pos) {
	own, known := w.places[pos]
	if !known {
		own = w.program.Positions.Add(w.library.Position(pos))
		w.places[pos] = own
	}
	w.pos = own
}

func (w *coreWriter) instr(o op.Op, imm uint64, t *core.Type, args []core.Value) []core.Value {
	in := core.Instr{Op: o, Pos: w.pos, Imm: imm, Args: w.values.Clone(args, 0)}
	var err error
	w.types, err = w.program.Infer(w.types[:0], w.f, &in, t)
	if err != nil {
		panic("region: " + err.Error())
	}
	in.Results = w.values.Room(len(w.types))
	for _, result := range w.types {
		in.Results = append(in.Results, w.f.NewValue(result))
	}
	w.f.Blocks[w.at].Instrs = append(w.f.Blocks[w.at].Instrs, in)
	return in.Results
}

// add writes an instruction, and returns its result if it has one. The type may be nil where the operands settle it.
func (w *coreWriter) add(o op.Op, imm uint64, t *core.Type, args ...core.Value) core.Value {
	if results := w.instr(o, imm, t, args); len(results) > 0 {
		return results[0]
	}
	return 0
}

func (w *coreWriter) end(kind core.EndKind, edges []core.Edge, args ...core.Value) {
	w.f.Blocks[w.at].End = core.End{Kind: kind, Pos: w.pos, Args: args, Edges: edges}
}

func (w *coreWriter) integer(n int) core.Value { return w.add(op.Const, uint64(n), core.I64) }

// extern gives the Go value of a name, which is bound to value if it is new.
func (w *coreWriter) extern(name string, t *core.Type, value reflect.Value) core.Value {
	index, known := w.externIndexes[name]
	if !known {
		index = len(w.program.Externs)
		w.externIndexes[name], w.externs[name] = index, value
		w.program.Externs = append(w.program.Externs, core.Extern{Name: name, Type: t})
	}
	return w.add(op.Extern, uint64(index), nil)
}

func (w *coreWriter) concrete(c *trace.Concrete) uint64 {
	index, known := w.concretes[c]
	if !known {
		index = len(w.program.Concretes)
		w.concretes[c] = index
		w.program.Concretes = append(w.program.Concretes, core.Concrete{Name: c.Name, Type: c.Type, In: c.In})
	}
	return uint64(index)
}

// call calls a host, which is a Go function, on the leaves of its arguments, and returns those of its results.
func (w *coreWriter) call(function any, host core.Host, leaves []core.Value) (results []core.Value) {
	index := slices.IndexFunc(w.program.Hosts, func(h core.Host) bool {
		return h.Name == host.Name && slices.Equal(h.Params, host.Params) && slices.Equal(h.Results, host.Results)
	})
	if index < 0 {
		index = len(w.hosts)
		w.hosts, w.program.Hosts = append(w.hosts, function), append(w.program.Hosts, host)
	}
	var args []core.Value
	for _, t := range host.Params {
		args = append(args, w.assemble(t, &leaves))
	}
	for i, result := range w.instr(op.CallHost, uint64(index), nil, args) {
		for _, leaf := range w.library.Leaves(host.Results[i]) {
			results = append(results, w.member(result, leaf))
		}
	}
	return results
}

// assemble makes a value of type t from the first of some leaves, which it uses up.
func (w *coreWriter) assemble(t *core.Type, leaves *[]core.Value) core.Value {
	switch {
	case t.Size() == 0:
		return w.add(op.Zero, 0, t)
	case !t.Kind().IsAggregate():
		leaf := (*leaves)[0]
		*leaves = (*leaves)[1:]
		return leaf
	}
	members := make([]core.Value, t.NumFields())
	for i := range members {
		members[i] = w.assemble(t.Field(i).Type, leaves)
	}
	return w.add(op.Make, 0, t, members...)
}

// member takes one leaf out of a value.
func (w *coreWriter) member(v core.Value, leaf trace.Leaf) core.Value {
	for _, i := range leaf.Path {
		v = w.add(op.Extract, uint64(i), nil, v)
	}
	return v
}
