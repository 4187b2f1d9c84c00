package core

import (
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
)

// Hash identifies a program. It leaves out positions, the names and numbering of
// values, and edge counts, so it survives the text form. The program need not
// have been checked: no malformed one has the hash of one that Check accepts.
func (p *Program) Hash() seal.Hash {
	h := hasher{Encoder: seal.New("residua.core.program.v1"), positions: len(p.Positions)}
	h.malformed = p.Positions.check() != nil
	h.count(len(p.Errors))
	for _, e := range p.Errors {
		h.Text(e.Name)
		h.Text(e.Message)
	}
	h.count(len(p.Hosts))
	for _, host := range p.Hosts {
		h.Text(host.Name)
		h.types(host.Params)
		h.types(host.Results)
	}
	h.count(len(p.Data))
	for _, d := range p.Data {
		h.typ(d.Type)
		h.Bytes(d.Bytes)
		h.count(len(d.Links))
		for _, link := range d.Links {
			h.Int(link.Offset)
			h.count(link.Target)
			h.Int(link.Addend)
		}
	}
	h.count(len(p.Funcs))
	for _, f := range p.Funcs {
		if h.demand(f != nil && len(f.Blocks) > 0) {
			h.function(f)
		}
	}
	h.heapDeclarations(p)
	for i := 0; i < len(h.queue); i++ {
		h.Text(h.queue[i].name)
		h.fields(h.queue[i])
	}
	h.Bool(h.malformed)
	return h.Sum()
}

type hasher struct {
	*seal.Encoder
	records map[*Type]int // numbered as they are met; their fields come last
	queue   []*Type
	numbers []int32 // of the values of the function in hand, from 1 in order of definition

	positions int
	malformed bool // in some way that the encoding does not show
}

// heapDeclarations encodes nothing for a program that has none, whose hash evidence files hold.
func (h *hasher) heapDeclarations(p *Program) {
	for i, host := range p.Hosts {
		if host.Kind != Granted || host.Keeps {
			h.Text("host")
			h.count(i)
			h.U8(uint8(host.Kind))
			h.Bool(host.Keeps)
		}
	}
	for _, e := range p.Externs {
		h.Text("extern")
		h.Text(e.Name)
		h.typ(e.Type)
	}
	for _, c := range p.Concretes {
		h.Text("concrete")
		h.Text(c.Name)
		h.typ(c.Type)
		h.typ(c.In)
	}
}

func (h *hasher) demand(ok bool) bool {
	h.malformed = h.malformed || !ok
	return ok
}

func (h *hasher) position(pos Pos) { h.demand(0 <= pos && int(pos) <= h.positions) }

func (h *hasher) count(n int) { h.Int(int64(n)) }

func (h *hasher) typ(t *Type) {
	if !h.demand(t.isPlain() || t.checkOutermost() == nil) {
		return
	}
	h.U8(uint8(t.kind) | uint8(min(len(t.name), 7))<<5) // The length tells int, uint, uintptr and error from the plain types.
	switch {
	case t.kind.IsScalar():
	case t.kind == op.Interface, t.kind == op.Opaque:
		h.Text(t.name)
	case t.kind == op.Record:
		number, ok := h.records[t]
		if !ok {
			if h.records == nil {
				h.records = map[*Type]int{}
			}
			number = len(h.queue)
			h.records[t], h.queue = number, append(h.queue, t)
		}
		h.count(number)
	case t.elem != nil:
		h.Bool(t.writable)
		h.count(t.count)
		h.typ(t.elem)
	default:
		h.fields(t)
	}
}

func (h *hasher) fields(t *Type) {
	h.count(len(t.fields))
	for _, f := range t.fields {
		h.Text(f.Name)
		h.typ(f.Type)
	}
}

func (h *hasher) types(list []*Type) {
	h.count(len(list))
	for _, t := range list {
		h.typ(t)
	}
}

func (h *hasher) values(list []Value) {
	h.count(len(list))
	for _, v := range list {
		h.value(v)
	}
}

func (h *hasher) value(v Value) {
	if h.demand(uint(v) < uint(len(h.numbers))) {
		h.Int(int64(h.numbers[v]))
	}
}

func (h *hasher) function(f *Func) {
	h.Text(f.Name)
	h.types(f.Results)
	h.Bool(f.InferEffects)
	if !f.InferEffects {
		h.Text(effectsText(f.Effects))
	}
	h.numbers = append(h.numbers[:0], make([]int32, len(f.Types))...)
	next := int32(0)
	define := func(values []Value) {
		h.count(len(values))
		for _, v := range values {
			next++
			if h.demand(uint(v) < uint(len(h.numbers)) && h.numbers[v] == 0) {
				h.numbers[v] = next
				h.typ(f.Types[v])
			}
		}
	}
	h.count(len(f.Blocks))
	for b := range f.Blocks {
		define(f.Blocks[b].Params)
		h.count(len(f.Blocks[b].Instrs))
		for i := range f.Blocks[b].Instrs {
			define(f.Blocks[b].Instrs[i].Results)
		}
	}
	var unused typeSet
	for v, number := range h.numbers {
		h.demand(number != 0 || unused.checkValue(f.Types[v]) == nil)
	}
	h.position(f.Pos)
	h.demand(len(f.ParamNames) == 0 || len(f.ParamNames) == len(f.Params()))
	for i := range f.Params() {
		h.Text(f.declaredName(i))
	}
	for b := range f.Blocks {
		h.block(&f.Blocks[b])
	}
}

// declaredName returns the name of parameter i, or "".
func (f *Func) declaredName(i int) string {
	if i < len(f.ParamNames) {
		return f.ParamNames[i]
	}
	return ""
}

func (h *hasher) block(b *Block) {
	h.count(len(b.Keys))
	for _, key := range b.Keys {
		h.Text(key.Name)
		h.value(key.Value)
		h.count(len(key.Path))
		for _, step := range key.Path {
			h.count(step)
		}
	}
	for i := range b.Instrs {
		in := &b.Instrs[i]
		h.U8(uint8(in.Op))
		if in.Op.Info().HasImm {
			h.Int(int64(in.Imm))
		} else {
			h.demand(in.Imm == 0)
		}
		h.position(in.Pos)
		h.values(in.Args)
	}
	h.U8(uint8(b.End.Kind))
	h.position(b.End.Pos)
	h.values(b.End.Args)
	h.count(len(b.End.Edges))
	for _, e := range b.End.Edges {
		h.count(int(e.To))
		h.values(e.Args)
	}
	switch b.End.Kind {
	case Switch:
		h.count(len(b.End.Cases))
		for _, c := range b.End.Cases {
			h.Int(int64(c))
		}
	case TailCall:
		h.count(b.End.Callee)
	case Raise:
		h.U8(uint8(b.End.Fault))
		h.Text(b.End.Format)
	}
}
