package prover

import (
	"slices"

	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/layout"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A place is a value of a function.
type place struct {
	fn    int
	value mir.Value
}

// A sample is enough of a pointer to tell which types it can have.
type sample struct {
	layout         *layout.Layout
	access         check.Access
	offset, stride int64
}

// guesses is what the prover keeps in order to answer the checker's questions.
type guesses struct {
	program     *mir.Program
	compared    [][]comparison // for each value of each function
	entryBlocks map[mir.BlockID]int
	units       map[place]int64 // how many elements of a merged pointer's region make one of its view
	typeTests   map[linear.Var][]typeTest
	walks       map[int]map[mir.Value]walk
	scanned     int // the axioms that have been looked through for tests of types

	// A merged pointer gets its type before all its inputs are known. These stay when the checker is run again.
	late      map[place][]sample
	boxes     map[place]*layout.Layout
	corrected bool
}

type comparison uint8

const (
	comparedSigned comparison = 1 + iota
	comparedUnsigned
)

type typeTest struct {
	concrete int
	span     logic.Span
}

func (g *guesses) start(p *mir.Program) {
	if g.program != p {
		*g = guesses{program: p, compared: make([][]comparison, len(p.Funcs))}
	}
	g.corrected, g.typeTests, g.scanned = false, nil, 0
}

// Corrected reports whether the last attempt has shown a guess to be wrong, so that another may do better.
func (p *Prover) Corrected() bool { return p.corrected }

func (p *Prover) comparisons(fn int) []comparison {
	if p.compared[fn] != nil {
		return p.compared[fn]
	}
	f := p.program.Funcs[fn]
	all := make([]comparison, len(f.Instrs))
	note := func(cond mir.Cond, args []mir.Value) {
		how := comparedSigned
		if cond.IsUnsigned() {
			how = comparedUnsigned
		}
		all[args[0]], all[args[1]] = max(all[args[0]], how), max(all[args[1]], comparedSigned)
	}
	for _, b := range p.problem.Order(fn) {
		for _, v := range f.Blocks[b].Code {
			if in := &f.Instrs[v]; in.Op == mir.Check || in.Op == mir.Select && in.Cond.IsUnsigned() && f.Instrs[in.Args[3]].Op == mir.Const {
				note(in.Cond, in.Args)
			}
		}
		if end := &f.Blocks[b].End; end.Kind == mir.Branch {
			note(end.Cond, end.Args)
		}
	}
	p.compared[fn] = all
	return all
}

// Offset implements check.Prover. If the offset is a multiple of a value that the code tests, it is that multiple of the number tested.
func (p *Prover) Offset(fn int, v mir.Value) form {
	f, compared, word := p.program.Funcs[fn], p.comparisons(fn), p.problem.Word(fn, v)
	for range 5 {
		if compared[v] != 0 {
			index := p.problem.Word(fn, v)
			if index.Len() == 0 {
				break
			}
			scale := word.Coef(index.At(0).Var) / index.At(0).Coef
			return p.Scale(p.Read(index, 64, compared[v] == comparedSigned), scale)
		}
		in := &f.Instrs[v]
		if in.Op != mir.Shl && in.Op != mir.Mul && in.Op != mir.Add && in.Op != mir.Sub {
			break
		}
		if inner := p.problem.Word(fn, in.Args[0]); !p.divides(inner, word) {
			break
		}
		v = in.Args[0]
	}
	return word
}

// divides reports whether a word is a multiple of another, modulo 2^64.
func (p *Prover) divides(x, word form) bool {
	return x.Len() > 0 && p.AddWrapped(word, -word.Coef(x.At(0).Var)/x.At(0).Coef, x, 64).IsZero()
}

func (g *guesses) hint(fn int, v mir.Value) *core.Type {
	return g.program.Hint(&g.program.Funcs[fn].Instrs[v])
}

func (g *guesses) entryAt(b mir.BlockID) int {
	if g.entryBlocks == nil {
		g.entryBlocks = map[mir.BlockID]int{}
		for e := range g.program.Entries {
			g.entryBlocks[dispatch(g.program.Funcs[0], int64(e))] = e + 1
		}
	}
	return g.entryBlocks[b] - 1
}

// dispatch returns the first block of the entry function that a selector leads to, and that does not go on by the selector.
func dispatch(f *mir.Func, selector int64) (b mir.BlockID) {
	var eval func(v mir.Value) (int64, bool)
	eval = func(v mir.Value) (int64, bool) {
		in := &f.Instrs[v]
		if in.Op == mir.Sub || in.Op == mir.Add {
			x, xKnown := eval(in.Args[0])
			y, yKnown := f.Const(in.Args[1])
			result, _ := mir.Fold(in.Op, in.Type, in.Type, x, y)
			return result, xKnown && yKnown
		}
		return selector, in.Op == mir.CtxLoad && in.Imm == abi.Selector
	}
	for range f.Blocks {
		end := &f.Blocks[b].End
		if end.Kind != mir.Branch && end.Kind != mir.Table {
			break
		}
		x, known := eval(end.Args[0])
		if end.Kind == mir.Branch && known {
			y, _ := f.Const(end.Args[1])
			if holds := end.Cond.Holds(mir.I64, x, y); holds {
				x = 0
			} else {
				x = 1
			}
		}
		if !known || x < 0 || x >= int64(len(end.Edges)) {
			break
		}
		b = end.Edges[x].To
	}
	return b
}

func (p *Prover) isNil(x check.Pointer) bool {
	return x.Layout == p.problem.Layouts().Byte && x.Size.IsZero()
}

func (p *Prover) sampleOf(x check.Pointer) sample {
	s := sample{x.Layout, x.Access, x.Offset.Constant().Low(), 0}
	if x.Offset.Len() > 0 {
		s.stride = gcd(x.Offset)
	}
	return s
}

// offsetOf returns a form that is like a sample's offset.
func (p *Prover) offsetOf(s sample) form { return p.Term(1, s.stride).Plus(s.offset) }

// mergeOf returns the value that made the region of a pointer, if it merged others.
func (p *Prover) mergeOf(x check.Pointer) (place, bool) {
	for _, f := range [2]form{x.Size, x.Offset} {
		for i := range f.Len() {
			v := f.At(i).Var
			if fn, value, part := p.problem.Origin(v); (part == check.Size || part == check.Position) && p.Kind(v) != logic.Free {
				return place{fn, value}, true
			}
		}
	}
	return place{}, false
}

// Type implements check.Prover.
func (p *Prover) Type(fn int, v mir.Value, inputs []check.Pointer) check.Type {
	table, at := p.problem.Layouts(), place{fn, v}
	if p.units == nil {
		p.units, p.late, p.boxes = map[place]int64{}, map[place][]sample{}, map[place]*layout.Layout{}
	}
	if cell := p.hint(fn, v); cell != nil && len(p.late[at]) == 0 {
		target, access := table.Target(cell), check.ReadOnly
		if cell.Writable() {
			access = check.Writable
		}
		p.units[at] = target.Count
		return check.Type{Layout: target.Layout, Access: access}
	}
	if handle := p.boxes[at]; handle != nil {
		return check.Type{Layout: handle, Access: check.ReadOnly}
	}
	samples, t := slices.Clone(p.late[at]), check.Type{Layout: table.Byte}
	for _, x := range inputs {
		if from, merged := p.mergeOf(x); merged {
			p.units[at] = max(p.units[at], p.units[from])
		}
		p.units[at] = max(p.units[at], x.Unit)
		if !p.isNil(x) {
			samples = append(samples, p.sampleOf(x))
		}
	}
	if len(samples) == 0 && p.program.Funcs[fn].Instrs[v].Block == 0 {
		t.Access = check.ReadOnly // The helper that compares bytes has no hints.
	}
	for _, s := range samples {
		t.Access = max(t.Access, s.access)
	}
	for _, s := range samples {
		if s.layout.IsInterface() {
			return check.Type{Layout: s.layout, Access: check.ReadOnly}
		}
	}
	if len(samples) == 0 {
		return t
	}
	w := p.walkOf(fn, v)
	fits := func(l *layout.Layout, offset form) bool {
		want := check.Type{Layout: l, Access: t.Access}
		if w.stride != 0 && l.Size > 0 {
			_, rest := p.Split(offset, l.Size)
			want.Phase = rest.Constant().Low() - w.ahead
		}
		if l.Size > 0 && w.stride%l.Size != 0 || slices.ContainsFunc(samples, func(s sample) bool {
			_, found := p.descend(s.layout, p.offsetOf(s).Plus(-want.Phase), false, p.asType(want), nil)
			return !found
		}) {
			return false
		}
		t = want
		return true
	}
	if samples[0].layout != table.Byte {
		p.descend(samples[0].layout, p.offsetOf(samples[0]).Plus(w.ahead), false, fits, nil)
	}
	if t.Layout != table.Byte {
		p.units[at] = max(p.units[at], 1)
	}
	return t
}

// A walk describes a pointer that steps through a loop.
type walk struct {
	stride int64 // each step is a multiple of it; 0 if the pointer takes none
	ahead  int64 // the displacement of an access through it
}

func (p *Prover) walkOf(fn int, v mir.Value) walk {
	if p.walks[fn] != nil {
		return p.walks[fn][v]
	}
	if p.walks == nil {
		p.walks = map[int]map[mir.Value]walk{}
	}
	f, walks := p.program.Funcs[fn], map[mir.Value]walk{}
	p.walks[fn] = walks
	eachPassed := func(b mir.BlockID, visit func(arg, param mir.Value)) {
		for _, e := range f.Blocks[b].End.Edges {
			for i, arg := range e.Args {
				if f.Type(arg) == mir.Ptr {
					visit(arg, f.Blocks[e.To].Params[i])
				}
			}
		}
	}
	for _, b := range slices.Backward(p.problem.Order(fn)) {
		eachPassed(b, func(arg, param mir.Value) {
			if in := &f.Instrs[arg]; in.Op == mir.PtrAdd && in.Args[0] == param {
				walks[param] = walk{stride: gcd2(walks[param].stride, factorOf(f, in.Args[1], 0))}
			} else if w := walks[param]; in.Op == mir.Param && w.stride != 0 && walks[arg].stride == 0 && p.hint(fn, arg) == nil {
				walks[arg] = w // It starts the walk of a strip.
			}
		})
		for _, x := range f.Blocks[b].Code {
			if in := &f.Instrs[x]; in.Op.Is(mir.Addresses) && walks[in.Args[0]].stride != 0 {
				walks[in.Args[0]] = walk{walks[in.Args[0]].stride, in.Imm}
			}
		}
	}
	return walks[v]
}

// factorOf returns a constant of which a value is plainly a multiple.
func factorOf(f *mir.Func, v mir.Value, depth int) int64 {
	switch in := &f.Instrs[v]; {
	case in.Op == mir.Const:
		return in.Imm
	case depth > 4:
	case in.Op == mir.Mul:
		return factorOf(f, in.Args[0], depth+1) * factorOf(f, in.Args[1], depth+1)
	case in.Op == mir.Shl && f.Instrs[in.Args[1]].Op == mir.Const:
		return factorOf(f, in.Args[0], depth+1) << (f.Instrs[in.Args[1]].Imm & 63)
	case in.Op == mir.Add && f.Instrs[in.Args[0]].Op == mir.Shl && f.Instrs[in.Args[0]].Args[0] == in.Args[1]:
		return factorOf(f, in.Args[0], depth+1) + factorOf(f, in.Args[1], depth+1)
	}
	return 1
}
