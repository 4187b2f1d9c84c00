package prover

import (
	"slices"

	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/layout"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A typer guesses the types of merged pointers. It must do so before all their inputs are known,
// so it keeps what it learns later for the next time that the checker is run on the program.
type typer struct {
	*index
	units     map[place]int64 // how many elements of a merged pointer's region make one of its view
	walks     map[int]map[mir.Value]walk
	late      map[place][]sample
	boxes     map[place]*layout.Layout
	wanted    map[place]check.Type    // what those that are blind have been used as
	unboxed   map[place]bool          // those that are used as what their interface holds
	blind     map[place]bool          // those whose type has been guessed from nothing but nil
	avoided   map[choice]bool         // the members that routes have led to in vain
	chosen    map[check.Site][]choice // where there was another
	rivalled  []choice                // of the latest descent
	loose     int64                   // see looseBytes; of the latest descent
	doubted   []place                 // the interfaces whose type words have not been found, for the goal in hand
	likened   bool                    // whether a pointer has been given as like another
	unlike    bool                    // whether that is no longer to be done
	corrected bool
}

func (y *typer) reset(x *index) {
	if y.units == nil {
		y.units, y.late, y.boxes = map[place]int64{}, map[place][]sample{}, map[place]*layout.Layout{}
		y.unboxed, y.blind = map[place]bool{}, map[place]bool{}
	}
	clear(y.blind)
	clear(y.units)
	clear(y.late)
	clear(y.boxes)
	clear(y.unboxed)
	*y = typer{index: x, units: y.units, late: y.late, boxes: y.boxes, unboxed: y.unboxed, blind: y.blind}
}

// A place is a value of a function.
type place struct {
	fn    int
	value mir.Value
}

// A choice is a member that a route leads to, for offsets of one pattern.
type choice struct {
	layout                  *layout.Layout
	member                  int
	element, stride, offset int64
}

// blame corrects the guesses that may have kept a goal from being proved. A wrong member shows in the goals of its own access.
func (y *typer) blame(failed *check.Goal, holds func(*check.Goal) bool) {
	doubted, avoided := slices.Clone(y.doubted), len(y.avoided)
	for g := range y.problem.Goals() {
		if choices := y.chosen[g.Site]; len(choices) > 0 && g.Rule == fault.Bounds && !holds(&g) {
			y.avoided[choices[len(choices)-1]], y.corrected = true, true
		}
	}
	for _, at := range doubted {
		if !y.unboxed[at] && failed.Rule == fault.Pointer && len(y.avoided) == avoided && !y.program.AsLowered {
			y.unboxed[at], y.corrected = true, true
		}
	}
}

// want notes the type that a pointer is stored as, if nothing else has told what it is.
func (y *typer) want(at place, t check.Type) {
	if y.wanted == nil {
		y.wanted = map[place]check.Type{}
	}
	if _, found := y.wanted[at]; !found && len(y.late[at]) == 0 && !y.program.AsLowered {
		y.wanted[at], y.corrected = check.Type{Layout: t.Layout, Access: t.Access}, true
	}
}

// A sample is enough of a pointer to tell which types it can have.
type sample struct {
	layout         *layout.Layout
	access         check.Access
	offset, stride int64
}

func (y *typer) hint(fn int, v mir.Value) *core.Type {
	return y.program.Hint(&y.program.Funcs[fn].Instrs[v])
}

func (y *typer) isNil(x check.Pointer) bool {
	return x.Layout == y.problem.Layouts().Byte && x.Size.IsZero()
}

func (y *typer) sampleOf(x check.Pointer) sample {
	s := sample{x.Layout, x.Access, x.Offset.Constant().Low(), 0}
	if _, within := y.Split(x.Offset, max(x.Layout.Size, 1)); within.Len() > 0 { // It steps through an array that is a member.
		s.stride = gcd(within)
	} else if x.Offset.Len() > 0 {
		s.stride = gcd(x.Offset)
	}
	return s
}

// offsetOf returns a form that is like a sample's offset.
func (y *typer) offsetOf(s sample) form { return y.Term(1, s.stride).Plus(s.offset) }

// mergeOf returns the value that made the region of a pointer, if it merged others.
func (y *typer) mergeOf(x check.Pointer) (place, bool) {
	for _, f := range [2]form{x.Size, x.Offset} {
		for i := range f.Len() {
			v := f.At(i).Var
			if fn, value, part := y.problem.Origin(v); (part == check.Size || part == check.Position) && y.Kind(v) != logic.Free {
				return place{fn, value}, true
			}
		}
	}
	return place{}, false
}

// Type implements check.Prover.
func (y *typer) Type(fn int, v mir.Value, inputs []check.Pointer) check.Type {
	t := y.guess(fn, v, inputs)
	if len(inputs) == 0 || y.program.AsLowered || y.program.Funcs[fn].Instrs[v].Op != mir.Param || t.Layout.Size == 0 {
		return t
	}
	root := y.guards.of(y.problem, fn).flows.roots[v]
	if like, reached := y.problem.Pointer(fn, root); reached && root != v && like.Layout == t.Layout && len(y.late[place{fn, v}]) == 0 && y.allAreLike(fn, inputs, root) {
		t.Like, y.likened = root, true
	}
	return t
}

// allAreLike reports whether some pointers are known to be in the region of their root.
func (y *typer) allAreLike(fn int, inputs []check.Pointer, root mir.Value) bool {
	like, _ := y.problem.Pointer(fn, root)
	return !y.unlike && !slices.ContainsFunc(inputs, func(x check.Pointer) bool { return !x.Shares(like.Region) })
}

func (y *typer) guess(fn int, v mir.Value, inputs []check.Pointer) check.Type {
	table, at := y.problem.Layouts(), place{fn, v}
	if y.program.Funcs[fn].Instrs[v].Shape == mir.BaseHint {
		return check.Type{Layout: table.Byte, Access: check.ReadOnly}
	}
	if cell := y.hint(fn, v); cell != nil && len(y.late[at]) == 0 && !y.unboxed[at] {
		target, access := table.Target(cell), check.ReadOnly
		if cell.Writable() {
			access = check.Writable
		}
		y.units[at] = target.Count
		return check.Type{Layout: target.Layout, Access: access}
	}
	if t, found := y.wanted[at]; found && !y.unboxed[at] {
		return t
	}
	if handle := y.boxes[at]; handle != nil && !y.unboxed[at] {
		return check.Type{Layout: handle, Access: check.ReadOnly}
	}
	samples, t := slices.Clone(y.late[at]), check.Type{Layout: table.Byte}
	for _, x := range inputs {
		if from, merged := y.mergeOf(x); merged {
			y.units[at] = max(y.units[at], y.units[from])
		}
		y.units[at] = max(y.units[at], x.Unit)
		if !y.isNil(x) && !(y.unboxed[at] && x.Layout.IsInterface()) {
			samples = append(samples, y.sampleOf(x))
		}
	}
	isData := func(s sample) bool { return s.access == check.Constant }
	if slices.ContainsFunc(samples, func(s sample) bool { return !isData(s) }) { // Constant data may be an empty literal, which has no type.
		samples = slices.DeleteFunc(samples, isData)
	}
	if len(samples) == 0 && y.program.Funcs[fn].Instrs[v].Block == 0 {
		t.Access = check.ReadOnly // The helper that compares bytes has no hints.
	}
	for _, s := range samples {
		if s.access == check.ReadOnly {
			t.Access = s.access
		}
	}
	for _, s := range samples {
		if s.layout.IsInterface() {
			return check.Type{Layout: s.layout, Access: check.ReadOnly}
		}
	}
	if len(samples) == 0 {
		y.blind[at] = true
		return t
	}
	w := y.walkOf(fn, v)
	fits := func(l *layout.Layout, offset form) bool {
		want := check.Type{Layout: l, Access: t.Access}
		if w.stride != 0 && l.Size > 0 {
			_, rest := y.Split(offset, l.Size)
			want.Phase = rest.Constant().Low() - w.ahead
		}
		if l.Size > 0 && w.stride%l.Size != 0 || w.toViews && l == table.Byte || slices.ContainsFunc(samples, func(s sample) bool {
			_, found := y.descend(s.layout, y.offsetOf(s).Plus(-want.Phase), false, y.asType(want), nil)
			return !found
		}) {
			return false
		}
		t = want
		return true
	}
	if samples[0].layout != table.Byte {
		y.descend(samples[0].layout, y.offsetOf(samples[0]).Plus(w.ahead), false, fits, nil)
	}
	if t.Layout != table.Byte {
		y.units[at] = max(y.units[at], 1)
	}
	return t
}

// A walk describes a pointer that steps through a loop.
type walk struct {
	stride  int64 // each step is a multiple of it; 0 if the pointer takes none
	ahead   int64 // the displacement of an access through it
	toViews bool  // whether some access through it is to a word of a view
}

func (y *typer) walkOf(fn int, v mir.Value) walk {
	if y.walks[fn] != nil {
		return y.walks[fn][v]
	}
	if y.walks == nil {
		y.walks = map[int]map[mir.Value]walk{}
	}
	f, walks := y.program.Funcs[fn], map[mir.Value]walk{}
	y.walks[fn] = walks
	eachPassed := func(b mir.BlockID, visit func(arg, param mir.Value)) {
		for _, e := range f.Blocks[b].End.Edges {
			for i, arg := range e.Args {
				if f.Type(arg) == mir.Ptr {
					visit(arg, f.Blocks[e.To].Params[i])
				}
			}
		}
	}
	for _, b := range slices.Backward(y.problem.Order(fn)) {
		eachPassed(b, func(arg, param mir.Value) {
			if in := &f.Instrs[arg]; in.Op == mir.PtrAdd && in.Args[0] == param {
				walks[param] = walk{stride: gcdOf(walks[param].stride, factorOf(f, in.Args[1], 0))}
			} else if w := walks[param]; in.Op == mir.Param && w.stride != 0 && walks[arg].stride == 0 && y.hint(fn, arg) == nil {
				walks[arg] = w // It starts the walk of a strip.
			}
		})
		for _, x := range f.Blocks[b].Code {
			if in := &f.Instrs[x]; in.Op.Is(mir.Addresses) && walks[in.Args[0]].stride != 0 {
				walks[in.Args[0]] = walk{walks[in.Args[0]].stride, in.Imm, walks[in.Args[0]].toViews || in.Memory == mir.ViewWord}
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
