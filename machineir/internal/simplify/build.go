package simplify

// This file adds instructions. Each is simplified as it is added, so a rule may build on others.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

// compute places an instruction whose value depends on its operands alone.
func (s *Simplifier) compute(v mir.Value) mir.Value {
	if w := s.rewrite(v); w != mir.NoValue {
		return w
	}
	t, r := s.f.Type(v), facts.Interval{}
	if t.IsGeneral() {
		r = s.facts.RangeOfResult(s.f.Instr(v))
		if isConstant(t, r) {
			return s.constant(t, r.Low)
		}
	}
	if w := s.number(v); w != v {
		if t.IsGeneral() {
			s.facts.Narrow(w, r)
		}
		return w
	}
	if t.IsGeneral() {
		s.facts.Define(v, r)
	}
	return s.keep(v)
}

// isConstant reports whether a constant can stand for a value of type t that is in r. The only constant pointer is nil.
func isConstant(t mir.Type, r facts.Interval) bool {
	return r.Low == r.High && (t != mir.Ptr || r.Low == 0)
}

// build adds an instruction before the one in hand, unless a value that is already there will do.
func (s *Simplifier) build(in mir.Instr, args ...mir.Value) mir.Value {
	in.Block, in.Pos = s.e.Block, s.e.Pos
	v := s.add(in, args...)
	w := s.place(v)
	if w != v && int(v) == len(s.f.Instrs)-1 {
		s.f.Instrs, s.values = s.f.Instrs[:v], s.values[:v]
		s.facts.Resize()
	}
	return w
}

// add makes an instruction that is in no block's code yet.
func (s *Simplifier) add(in mir.Instr, args ...mir.Value) mir.Value {
	v := s.f.New(in, args...)
	s.values = append(s.values, valueState{})
	s.facts.Resize()
	return v
}

func (s *Simplifier) op(o mir.Op, args ...mir.Value) mir.Value {
	return s.build(mir.Instr{Op: o, Type: s.f.Type(args[0])}, args...)
}

func (s *Simplifier) opImm(o mir.Op, x mir.Value, y int64) mir.Value {
	return s.op(o, x, s.constant(s.f.Type(x).Offset(), y))
}

func (s *Simplifier) convert(o mir.Op, t mir.Type, x mir.Value) mir.Value {
	return s.build(mir.Instr{Op: o, Type: t}, x)
}

// become turns v into another op of the same type, with no more operands, and places that.
func (s *Simplifier) become(v mir.Value, o mir.Op, args ...mir.Value) mir.Value {
	in := s.f.Instr(v)
	in.Op, in.Args = o, append(in.Args[:0], args...)
	if !o.Is(mir.HasCond) {
		in.Cond = 0
	}
	return s.compute(v)
}

func (s *Simplifier) becomeImm(v mir.Value, o mir.Op, x mir.Value, y int64) mir.Value {
	return s.become(v, o, x, s.constant(s.f.Type(v).Offset(), y))
}

// number returns an instruction equal to v that dominates it, or else v.
func (s *Simplifier) number(v mir.Value) mir.Value {
	entry := s.table.find(s.f.Instr(v))
	if entry.value == mir.NoValue || !s.g.Dominates(s.f.Instr(entry.value).Block, s.e.Block) {
		entry.value = v
	}
	return entry.value
}

// constant returns the constant of type t that has the low bits of x.
func (s *Simplifier) constant(t mir.Type, x int64) mir.Value {
	in := mir.Instr{Op: mir.Const, Type: t, Imm: t.Wrap(x)}
	entry := s.table.find(&in)
	if entry.value == mir.NoValue {
		s.adoptConst(entry, s.add(in))
	}
	return entry.value
}

func (s *Simplifier) placeConst(v mir.Value) mir.Value {
	entry := s.table.find(s.f.Instr(v))
	if entry.value == mir.NoValue {
		s.adoptConst(entry, v)
	}
	return entry.value
}

func (s *Simplifier) adoptConst(entry *numbered, v mir.Value) {
	in := s.f.Instr(v)
	entry.value, in.Block, in.Pos, s.consts = v, 0, 0, append(s.consts, v)
	s.facts.Define(v, facts.Point(in.Imm))
}
