package machineir

import (
	"fmt"
	"strings"

	"github.com/residua/residua/core"
)

var (
	endNames    = [...]string{Dead: "dead", Jump: "jump", Branch: "branch", Switch: "switch", Table: "table", Return: "return", TailCall: "tailcall", Raise: "raise"}
	exitNames   = [...]string{HostExit: "host", MathExit: "math", DeoptExit: "deopt", HeapExit: "heap"}
	memoryNames = [...]string{Plain: "plain", ViewWord: "view", Constant: "constant", Pointers: "pointers", Atomic: "atomic"}
	countNames  = [...]string{"one", "len", "cap"}
)

func nameOf[K ~uint8](names []string, k K) string {
	if int(k) >= len(names) {
		return "invalid"
	}
	return names[k]
}

// String returns the program as text, which Parse reads. Positions are left out.
func (p *Program) String() string {
	var b strings.Builder
	if p.Transfer > 0 {
		fmt.Fprintf(&b, "transfer %d\n", p.Transfer)
	}
	if len(p.Data.Bytes) > 0 {
		fmt.Fprintf(&b, "segment \"%x\"", p.Data.Bytes)
		for _, at := range p.Data.Addresses {
			fmt.Fprintf(&b, " %d", at)
		}
		b.WriteByte('\n')
	}
	for _, t := range p.Traps {
		fmt.Fprintf(&b, "trap %s", t.Fault.String())
		if t.Bounds.Form != core.NoBounds {
			fmt.Fprintf(&b, ".%v", t.Bounds.Form)
			if t.Bounds.Signed {
				b.WriteString(".signed")
			}
		}
		if t.Format != "" || len(t.Args) > 0 {
			fmt.Fprintf(&b, " %q", t.Format)
		}
		for _, arg := range t.Args {
			fmt.Fprintf(&b, " %v", arg.Kind())
		}
		b.WriteByte('\n')
	}
	for _, e := range p.Exits {
		fmt.Fprintf(&b, "service %s %d", nameOf(exitNames[:], e.Kind), e.Index)
		if e.Kind == DeoptExit {
			fmt.Fprintf(&b, " %d %d", e.Block, e.Instr)
		}
		if e.Kind == HeapExit {
			fmt.Fprintf(&b, " %d %d", e.Service, e.Other)
		}
		b.WriteByte('\n')
	}
	if p.Managed {
		fmt.Fprintf(&b, "managed %d\n", p.RootSlack)
	}
	for _, t := range p.Types {
		fmt.Fprintf(&b, "type %s\n", layoutString(t))
	}
	for _, batch := range p.Batches {
		fmt.Fprintf(&b, "batch %d", batch.Type)
		if batch.Single {
			b.WriteString(" single")
		}
		b.WriteByte('\n')
	}
	for _, s := range p.Shapes {
		fmt.Fprintf(&b, "shape %d %s\n", s.Elem, nameOf(countNames[:], uint8(s.Count)))
	}
	for _, bytes := range p.Patterns {
		fmt.Fprintf(&b, "bytes \"%x\"\n", bytes)
	}
	for _, f := range p.Funcs {
		if b.Len() > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(f.String())
	}
	return b.String()
}

// String returns the function as text.
func (f *Func) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "func %q", f.Name)
	for _, t := range f.Results {
		fmt.Fprintf(&b, " %v", t)
	}
	b.WriteByte('\n')
	for _, s := range f.Slots {
		fmt.Fprintf(&b, "frame %d", s.Size)
		if s.Type != 0 {
			fmt.Fprintf(&b, " #%d", s.Type-1)
		}
		b.WriteByte('\n')
	}
	for i := range f.Blocks {
		block := &f.Blocks[i]
		if block.End.Kind == Dead && len(block.Code) == 0 {
			continue
		}
		b.WriteString(f.LabelString(BlockID(i)) + "\n")
		for _, v := range block.Code {
			b.WriteString("\t" + f.InstrString(v) + "\n")
		}
		b.WriteString("\t" + f.EndString(BlockID(i)) + "\n")
	}
	return b.String()
}

// LabelString returns the line that opens a block, such as "b1(v4: i64):".
func (f *Func) LabelString(b BlockID) string {
	s := fmt.Sprintf("b%d", b)
	if params := f.Blocks[b].Params; len(params) > 0 {
		s += "(" + join(params, f.definition) + ")"
	}
	if f.Blocks[b].Cold {
		s += " cold"
	}
	return s + ":"
}

// definition returns a value with its type and the index of its shape, such as "v1: ptr(0)".
func (f *Func) definition(v Value) string {
	t := f.typeOrVoid(v)
	if t != Void && f.Instrs[v].Shape.Stated() != NoShape {
		return fmt.Sprintf("v%d: %v(%d)", v, t, f.Instrs[v].Shape-1)
	}
	return fmt.Sprintf("v%d: %v", v, t)
}

// InstrString returns an instruction's line, such as "v7: f64 = load v6 #8 @slot0".
func (f *Func) InstrString(v Value) string {
	in := &f.Instrs[v]
	if in.Op >= numOps || in.Cond >= numConds {
		return "invalid"
	}
	s := in.Op.String()
	if in.Type != Void {
		s = f.definition(v) + " = " + s
	}
	if in.Op.Is(HasCond) {
		s += "." + in.Cond.String()
	}
	if in.Memory != Plain {
		s += "." + nameOf(memoryNames[:], in.Memory)
	}
	s += operands(in.Args)
	switch form := in.Op.Info().Form; {
	case in.Op == Const && in.Type.IsFloat():
		s += fmt.Sprintf(" #%#x // %g", uint64(in.Imm), in.Type.kind(true).Float(uint64(in.Imm)))
	case in.Imm != 0 || in.Op.Is(HasImm) && form != Loads && form != Stores:
		s += fmt.Sprintf(" #%d", in.Imm)
	}
	if in.View != Carried {
		s += " @" + in.View.String()
	}
	return s
}

// EndString returns the line that ends a block, such as "branch.lt v1, v2 -> b1(v3), b2".
func (f *Func) EndString(b BlockID) string {
	end := &f.Blocks[b].End
	s := nameOf(endNames[:], end.Kind)
	if end.Kind == Branch && end.Cond < numConds {
		s += "." + end.Cond.String()
	}
	s += operands(end.Args)
	if end.Kind == TailCall || end.Kind == Raise {
		s += fmt.Sprintf(" #%d", end.Imm)
	}
	if len(end.Cases) > 0 {
		s += " [" + join(end.Cases, func(x int64) string { return fmt.Sprint(x) }) + "]"
	}
	if len(end.Edges) > 0 {
		s += " -> " + join(end.Edges, edgeString)
	}
	return s
}

func edgeString(e Edge) string {
	s := fmt.Sprintf("b%d", e.To)
	if len(e.Args) > 0 {
		s += "(" + operands(e.Args)[1:] + ")"
	}
	if e.Count > 0 {
		s += fmt.Sprintf("*%d", e.Count)
	}
	return s
}

func operands(values []Value) string {
	if len(values) == 0 {
		return ""
	}
	return " " + join(values, func(v Value) string { return fmt.Sprintf("v%d", v) })
}

func join[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, ", ")
}
