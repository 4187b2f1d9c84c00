package calls

import (
	"slices"

	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// Fit moves the parameters and results that the calling convention has no
// register for into the transfer area. It runs once inlining is over, so that
// only the calls that remain pay for it.
func Fit(p *mir.Program) {
	if len(p.Funcs) == 1 {
		return
	}
	params, results := make([]placement, len(p.Funcs)), make([]placement, len(p.Funcs))
	for i, f := range p.Funcs {
		var types []mir.Type
		for _, v := range f.Blocks[0].Params {
			types = append(types, f.Type(v))
		}
		params[i], results[i] = place(p, types), place(p, f.Results)
	}
	moves := func(pl placement) bool { return pl != nil }
	if !slices.ContainsFunc(params, moves) && !slices.ContainsFunc(results, moves) {
		return
	}
	for i, f := range p.Funcs {
		for b := range f.Blocks {
			fit := fitter{mir.Cursor{F: f, Block: mir.BlockID(b)}, params, results}
			fit.block(i)
		}
		f.Results = inRegisters(results[i], f.Results)
	}
}

// A placement says where each of a list of values travels: as the nth value in
// registers if n >= 0, else in the transfer area's word ^n. It is nil if all are in registers.
type placement []int

func place(p *mir.Program, types []mir.Type) placement {
	pl := make(placement, len(types))
	var ints, floats, words int
	for i, t := range types {
		switch {
		case t.IsGeneral() && ints < abi.CallInts:
			pl[i], ints = ints+floats, ints+1
		case !t.IsGeneral() && floats < abi.CallFloats:
			pl[i], floats = ints+floats, floats+1
		default:
			pl[i], words = ^words, words+1
		}
	}
	if words == 0 {
		return nil
	}
	p.Transfer = max(p.Transfer, words)
	return pl
}

func inRegisters[T any](pl placement, items []T) []T {
	if pl == nil {
		return items
	}
	var kept []T
	for i, n := range pl {
		if n >= 0 {
			kept = append(kept, items[i])
		}
	}
	return kept
}

type fitter struct {
	mir.Cursor
	params, results []placement // by function
}

func (c *fitter) block(fn int) {
	b := &c.F.Blocks[c.Block]
	code := b.Code
	b.Code = nil
	if c.Block == 0 {
		for i, n := range c.params[fn] {
			if n < 0 {
				b.Code = append(b.Code, c.receive(b.Params[i], n))
			}
		}
		keepParams(c.F, func(i int) bool { return c.params[fn] == nil || c.params[fn][i] >= 0 })
	}
	var returned placement
	var loads []mir.Value // held back until the results in registers have been taken
	for _, v := range code {
		in := c.F.Instrs[v]
		if in.Op != mir.Result {
			b.Code, loads = append(b.Code, loads...), nil
		}
		switch {
		case in.Op == mir.Call:
			args := c.send(c.params[in.Imm], in.Args, in.Pos)
			c.F.Instrs[v].Args, returned = args, c.results[in.Imm]
		case in.Op == mir.Result && returned != nil && returned[in.Imm] < 0:
			loads = append(loads, c.receive(v, returned[in.Imm]))
			continue
		case in.Op == mir.Result && returned != nil:
			c.F.Instrs[v].Imm = int64(returned[in.Imm])
		}
		b.Code = append(b.Code, v)
	}
	b.Code = append(b.Code, loads...)
	switch end := &b.End; end.Kind {
	case mir.Return:
		end.Args = c.send(c.results[fn], end.Args, end.Pos)
	case mir.TailCall:
		end.Args = c.send(c.params[end.Imm], end.Args, end.Pos)
	}
}

// send stores the values that travel in the transfer area, and returns the others.
func (c *fitter) send(pl placement, values []mir.Value, pos core.Pos) []mir.Value {
	c.Pos = pos
	for i, n := range pl {
		if n < 0 {
			c.Emit(mir.Instr{Op: mir.CtxStore, Imm: abi.Word(^n)}, values[i])
		}
	}
	return inRegisters(pl, values)
}

// receive turns a parameter or result into a load from its place in the transfer area.
func (c *fitter) receive(v mir.Value, n int) mir.Value {
	in := &c.F.Instrs[v]
	in.Op, in.Imm = mir.CtxLoad, abi.Word(^n)
	return v
}
