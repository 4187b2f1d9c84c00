package rewrite

// Code may load a view out of an argument, and a host may then replace that view
// there. Nothing that the collector sees would hold the old object. So a loaded
// view is shown to Go at once, by the call of a hidden host, if it is exposed:
//
//   - it is live across a call that may reach a host; or
//   - it is stored, returned, or passed to a function that may do anything with it but read; or
//   - a value that is derived from it is exposed.
//
// A view that is used up between two host calls costs nothing.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/op"
)

// The names of the hidden hosts, each of which takes one value and changes nothing.
const (
	KeepValue    = "keep value"    // keeps what the views in the value point to
	KeepElements = "keep elements" // keeps what the views in the elements of a view point to
)

// IsKeep reports whether a host is one of those. They come last.
func IsKeep(h *core.Host) bool { return h.Name == KeepValue || h.Name == KeepElements }

// Keep returns the program with the hidden hosts after its own, or the program itself if it needs none.
func Keep(c *core.Checked, entries []int) *core.Program {
	if !mayLoseViews(c, entries) {
		return c.Program
	}
	k := keeper{checked: c, p: c.Program.Fork()}
	k.p.Hosts = slices.Clip(k.p.Hosts)
	for fn, f := range k.p.Funcs {
		k.f = f
		k.findExposed(fn)
		for b := range f.Blocks {
			k.insertCalls(&f.Blocks[b])
		}
	}
	return k.p
}

// mayLoseViews reports whether hosts run while the code can reach views that lie in Go's memory.
func mayLoseViews(c *core.Checked, entries []int) bool {
	calls := slices.ContainsFunc(entries, func(fn int) bool { return c.Effects(fn)&op.CallsHost != 0 })
	return calls && (slices.ContainsFunc(entries, func(fn int) bool { return nestedAmong(c.Program.Funcs[fn], c.Program.Funcs[fn].Params()) }) ||
		slices.ContainsFunc(c.Program.Hosts, func(h core.Host) bool { return slices.ContainsFunc(h.Params, Nested) }))
}

// Nested reports whether a value of type t holds a view of memory that holds views.
func Nested(t *core.Type) bool {
	switch {
	case !t.HasPointers():
		return false
	case t.Kind().IsView():
		return t.Elem().HasPointers()
	case t.Kind() == op.Array:
		return Nested(t.Elem())
	}
	for i := range t.NumFields() {
		if Nested(t.Field(i).Type) {
			return true
		}
	}
	return false
}

func nestedAmong(f *core.Func, values []core.Value) bool {
	return slices.ContainsFunc(values, func(v core.Value) bool { return Nested(f.Types[v]) })
}

type keeper struct {
	checked *core.Checked
	p       *core.Program
	flow    graph.Graph[core.BlockID]

	// The rest is the state of the function in hand.
	f       *core.Func
	exposed []bool
	sources [][]core.Value // what each value is derived from
	work    []core.Value
}

func (k *keeper) reachesHost(fn int) bool { return k.checked.Effects(fn)&op.CallsHost != 0 }

// leaks reports whether a function may hold on to its arguments, or be the cause of their loss.
func (k *keeper) leaks(fn int) bool {
	callee := k.p.Funcs[fn]
	return k.reachesHost(fn) || slices.ContainsFunc(callee.Results, (*core.Type).HasPointers) || nestedAmong(callee, callee.Params())
}

func (k *keeper) expose(values ...core.Value) {
	for _, v := range values {
		if k.f.Types[v].HasPointers() && !k.exposed[v] {
			k.exposed[v], k.work = true, append(k.work, v)
		}
	}
}

func (k *keeper) findExposed(fn int) {
	f := k.f
	k.exposed, k.sources = make([]bool, len(f.Types)), make([][]core.Value, len(f.Types))
	f.Flow(&k.flow)
	hostCalls := make([][]int, len(f.Blocks))
	for _, b := range k.flow.Order() {
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			if in.Op == op.CallHost || in.Op == op.Call && k.reachesHost(int(in.Imm)) {
				hostCalls[b] = append(hostCalls[b], i)
			}
			k.instr(in)
		}
		k.end(&f.Blocks[b].End)
	}
	if k.reachesHost(fn) {
		k.exposeLive(hostCalls)
	}
	for len(k.work) > 0 {
		v := k.work[len(k.work)-1]
		k.work = k.work[:len(k.work)-1]
		k.expose(k.sources[v]...)
	}
}

func (k *keeper) instr(in *core.Instr) {
	switch in.Op {
	case op.Load, op.CallHost:
		// What is loaded does not need its container, and Go sees the arguments of a host.
	case op.Store:
		k.expose(in.Args[len(in.Args)-1])
	case op.Call:
		if k.leaks(int(in.Imm)) {
			k.expose(in.Args...)
		}
	default:
		for _, v := range in.Results {
			k.sources[v] = in.Args
		}
	}
}

func (k *keeper) end(end *core.End) {
	if end.Kind == core.Return || end.Kind == core.TailCall && k.leaks(end.Callee) {
		k.expose(end.Args...)
	}
	for _, e := range end.Edges {
		for i, v := range e.Args {
			if param := k.f.Blocks[e.To].Params[i]; k.f.Types[v].HasPointers() {
				k.sources[param] = append(k.sources[param], v)
			}
		}
	}
}

// exposeLive exposes the values that are live across the given instructions of each block.
func (k *keeper) exposeLive(points [][]int) {
	live := core.NewLiveness(k.f, &k.flow)
	for v, t := range k.f.Types {
		if !t.HasPointers() || k.exposed[v] {
			continue
		}
		for _, b := range live.Focus(core.Value(v)) {
			from, to := live.Span(b)
			if i, _ := slices.BinarySearch(points[b], from); i < len(points[b]) && points[b][i] < to {
				k.expose(core.Value(v))
			}
		}
	}
}

func (k *keeper) insertCalls(b *core.Block) {
	instrs := make([]core.Instr, 0, len(b.Instrs))
	for _, in := range b.Instrs {
		instrs = append(instrs, in)
		if in.Op == op.Load && k.exposed[in.Results[0]] {
			instrs = append(instrs, k.call(KeepValue, in.Results[0], in.Pos))
		} else if in.Op == op.Copy && Nested(k.f.Types[in.Args[0]]) {
			count := in.Results[0]
			zero, copied := k.f.NewValue(core.Int), k.f.NewValue(k.f.Types[in.Args[1]])
			instrs = append(instrs,
				core.Instr{Op: op.Const, Pos: in.Pos, Results: []core.Value{zero}},
				core.Instr{Op: op.Reslice, Pos: in.Pos, Args: []core.Value{in.Args[1], zero, count}, Results: []core.Value{copied}},
				k.call(KeepElements, copied, in.Pos))
		}
	}
	b.Instrs = instrs
}

func (k *keeper) call(name string, v core.Value, pos core.Pos) core.Instr {
	t, own := k.f.Types[v], len(k.checked.Program.Hosts)
	i := slices.IndexFunc(k.p.Hosts[own:], func(h core.Host) bool { return h.Name == name && h.Params[0].Equal(t) })
	if i < 0 {
		i, k.p.Hosts = len(k.p.Hosts)-own, append(k.p.Hosts, core.Host{Name: name, Params: []*core.Type{t}})
	}
	return core.Instr{Op: op.CallHost, Pos: pos, Imm: uint64(own + i), Args: []core.Value{v}}
}
