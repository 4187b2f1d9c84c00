package machineir

import "github.com/residua/residua/core/seal"

// Hash identifies the program. It covers all that its text shows but the names
// of functions, so a program has the hash of its own text, parsed.
func (p *Program) Hash() seal.Hash {
	e := seal.New("residua:machine-ir:v1")
	e.Count(p.Transfer)
	e.Bytes(p.Data.Bytes)
	encodeList(e, p.Data.Addresses)
	e.Count(len(p.Traps))
	for _, t := range p.Traps {
		e.U8(uint8(t.Fault))
		e.U8(uint8(t.Bounds.Form))
		e.Bool(t.Bounds.Signed)
		e.Text(t.Format)
		e.Count(len(t.Args))
		for _, arg := range t.Args {
			e.U8(uint8(arg.Kind()))
		}
	}
	e.Count(len(p.Exits))
	for _, x := range p.Exits {
		encodeList(e, []int64{int64(x.Kind), int64(x.Index), int64(x.Block), int64(x.Instr)})
	}
	e.Count(len(p.Shapes))
	for _, s := range p.Shapes {
		encodeList(e, []int64{s.Elem, int64(s.Count)})
	}
	for _, bytes := range p.Patterns {
		e.Text("pattern")
		e.Text(bytes)
	}
	if p.Managed {
		p.encodeHeap(e)
	}
	e.Count(len(p.Funcs))
	for _, f := range p.Funcs {
		f.encode(e)
	}
	return e.Sum()
}

func (p *Program) encodeHeap(e *seal.Encoder) {
	e.Text("managed")
	e.Int(int64(p.RootSlack))
	e.Count(len(p.Types))
	for _, t := range p.Types {
		e.Text(layoutString(t))
	}
	e.Count(len(p.Batches))
	for _, b := range p.Batches {
		e.Int(int64(b.Type))
		e.Bool(b.Single)
	}
	for _, x := range p.Exits {
		encodeList(e, []int64{int64(x.Service), int64(x.Other)})
	}
	for _, f := range p.Funcs {
		e.Count(len(f.Slots))
		for _, s := range f.Slots {
			e.Int(int64(s.Type))
		}
	}
}

func encodeList[T Value | Type | int64](e *seal.Encoder, list []T) {
	e.Int(int64(len(list)))
	for _, x := range list {
		e.Int(int64(x))
	}
}

func (f *Func) encode(e *seal.Encoder) {
	encodeList(e, f.Results)
	e.Count(len(f.Slots))
	for _, s := range f.Slots {
		e.Int(s.Size)
	}
	for i := range f.Blocks {
		b := &f.Blocks[i]
		if b.End.Kind == Dead {
			continue
		}
		e.Int(int64(i))
		e.Bool(b.Cold)
		f.encodeInstrs(e, b.Params)
		f.encodeInstrs(e, b.Code)
		b.End.encode(e)
	}
	e.Int(-1)
}

func (f *Func) encodeInstrs(e *seal.Encoder, values []Value) {
	e.Int(int64(len(values)))
	for _, v := range values {
		in := &f.Instrs[v]
		e.U8(uint8(in.Op))
		e.U8(uint8(in.Type))
		if in.Type != Void {
			e.Int(int64(v))
		}
		if in.Op.Is(HasCond) {
			e.U8(uint8(in.Cond))
		}
		e.U8(uint8(in.Memory))
		e.Int(int64(in.View) | int64(in.Shape.Stated())<<16)
		e.Int(in.Imm)
		encodeList(e, in.Args)
	}
}

func (end *End) encode(e *seal.Encoder) {
	e.U8(uint8(end.Kind))
	switch end.Kind {
	case Branch:
		e.U8(uint8(end.Cond))
	case TailCall, Raise:
		e.Int(end.Imm)
	case Switch:
		encodeList(e, end.Cases)
	}
	encodeList(e, end.Args)
	e.Int(int64(len(end.Edges)))
	for _, edge := range end.Edges {
		e.Int(int64(edge.To))
		e.Int(int64(edge.Count))
		encodeList(e, edge.Args)
	}
}
