package operand

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/op"
)

// maxScratchSize is the size past which a variable goes to the heap, if there is one. Go draws that line for make and new.
const maxScratchSize = 64 << 10

// Allocate returns zeroed memory in the function's frame, which the builder moves to the heap if it must and may.
func (em *Emitter) Allocate(t types.Type) Operand {
	if em.Scope.CoreType(t).Size() > maxScratchSize && em.Scope.Types.Mode != typemap.HeapFree {
		return Operand{Type: t, Mode: AtRef, Value: em.Func.New(em.Scope.CoreType(t)), Fresh: true}
	}
	if em.Scope.CoreType(t).Size() > core.MaxFrameSize {
		refusal.Fail(em.Scope.Blame(em.Scope.Pos), refusal.OverLimit("bytes of local variables in one function", core.MaxFrameSize))
	}
	return Operand{Type: t, Mode: AtRef, Value: em.Func.Scratch(em.Scope.CoreType(t)), Fresh: true}
}

// Temporary returns a zeroed place to assign to.
func (em *Emitter) Temporary(t types.Type) Operand {
	if typemap.IsLarge(em.Scope.CoreType(t)) {
		return em.Allocate(t)
	}
	return Operand{Type: t, Mode: InVariable, Variable: em.Func.Var("", em.Func.Zero(em.Scope.CoreType(t)))}
}

// Spill copies x to new memory.
func (em *Emitter) Spill(x Operand) Operand {
	if x.Mode == IsZero {
		return em.Allocate(x.Type)
	}
	if !typemap.IsLarge(em.Scope.CoreType(x.Type)) {
		x = Of(x.Type, em.Load(x))
	}
	to := em.Allocate(x.Type)
	em.Store(to, x)
	return to
}

// InNewMemory returns a ref to a copy of x that nothing else refers to.
func (em *Emitter) InNewMemory(x Operand) build.Value {
	if x.Mode == AtRef && x.Fresh {
		return x.Value
	}
	return em.Spill(x).Value
}

// Load reads an operand.
func (em *Emitter) Load(x Operand) build.Value {
	switch x.Mode {
	case IsZero:
		return em.Func.Zero(em.Scope.CoreType(x.Type))
	case InVariable:
		v := em.Func.Get(x.Variable)
		for _, i := range x.path {
			v = em.Func.Extract(v, i)
		}
		return v
	case AtRef:
		return em.Func.Load(x.Value)
	case AtIndex:
		return em.Func.LoadAt(x.Value, x.index)
	case InData:
		return em.Data.Load(em.Func, x.object)
	case KnownFunc:
		return em.Runtime.FuncValue(em, x)
	case InMap:
		return em.Load(em.Lookup(x)[0])
	}
	return x.Value
}

// LoadAll reads operands in order.
func (em *Emitter) LoadAll(list []Operand) []build.Value {
	values := make([]build.Value, len(list))
	for i, x := range list {
		values[i] = em.Load(x)
	}
	return values
}

// Address returns a ref to an operand, trapping where Go's & does. What is not in memory is copied there.
func (em *Emitter) Address(x Operand) build.Value {
	switch {
	case x.Mode == AtIndex:
		return em.Func.Index(x.Value, x.index)
	case x.Mode == InData:
		return em.Data.Address(em.Func, x.object)
	case x.Mode != AtRef:
		return em.Spill(x).Value
	case x.maybeNil:
		em.TrapIf(em.Func.IsNil(x.Value), op.NilRef)
	}
	return x.Value
}

// View returns a view of type t on an array.
func (em *Emitter) View(t types.Type, array Operand) build.Value {
	array.maybeNil = false // The view op checks.
	return em.Func.View(em.Scope.CoreType(t), em.Address(array))
}

// Read raises any trap that reading x would, and loads it if it is small.
func (em *Emitter) Read(x Operand) Operand {
	switch {
	case x.Mode == IsValue, x.Mode == IsZero, x.Mode == KnownFunc:
		return x
	case x.Mode == InData && x.object.Type.Kind().IsScalar():
		return em.Scalar(x.Type, x.object.Bits())
	case typemap.IsLarge(em.Scope.CoreType(x.Type)):
		return Operand{Type: x.Type, Mode: AtRef, Value: em.Address(x), Fresh: x.Fresh, Fixed: x.Fixed}
	}
	return Of(x.Type, em.Load(x))
}

// Settle returns what x holds now, as an operand that later writes do not change.
func (em *Emitter) Settle(x Operand) Operand {
	x = em.Read(x)
	if x.Mode == AtRef && !x.Fresh && !x.Fixed {
		return em.Spill(x)
	}
	return x
}

// Own is settle for a callee that may write to its copy.
func (em *Emitter) Own(x Operand) Operand {
	x.Fixed = false
	return em.Settle(x)
}

// Store assigns to a place. If either is out of range or nil, it writes nothing.
func (em *Emitter) Store(to, x Operand) {
	t := em.Scope.CoreType(to.Type)
	switch {
	case to.Mode == InVariable:
		em.Func.Set(to.Variable, em.replace(to.Variable, to.path, em.Load(x)))
	case to.Mode == InMap:
		em.storeEntry(to, x)
	case to.Mode != AtRef && to.Mode != AtIndex:
		em.Scope.Refuse(em.Scope.Pos, "writing a package-level variable after init", "pass it in as a parameter")
	case typemap.IsLarge(t) && x.Mode == IsZero:
		em.Func.Clear(em.Address(to))
	case typemap.IsLarge(t) && x.InMemory():
		from := em.Address(x)
		em.copyMemory(t, em.Address(to), from)
	case to.Mode == AtIndex:
		em.Func.StoreAt(to.Value, to.index, em.Load(x))
	default:
		em.Func.Store(to.Value, em.Load(x))
	}
}

// replace returns a variable's value with the member at path replaced.
func (em *Emitter) replace(variable build.Var, path []int, member build.Value) build.Value {
	if len(path) == 0 {
		return member
	}
	last := len(path) - 1
	outer := em.Load(Operand{Mode: InVariable, Variable: variable, path: path[:last]})
	members := make([]build.Value, outer.Type().NumFields())
	for i := range members {
		members[i] = member
		if i != path[last] {
			members[i] = em.Func.Extract(outer, i)
		}
	}
	return em.replace(variable, path[:last], em.Func.Make(outer.Type(), members...))
}

func (em *Emitter) copyMemory(t *core.Type, to, from build.Value) {
	switch {
	case !typemap.IsLarge(t):
		em.Func.Store(to, em.Func.Load(from))
	case t.Kind() == op.Array:
		elems := core.SliceOf(t.Elem())
		em.Func.Copy(em.Func.View(elems, to), em.Func.View(elems, from))
	default:
		for i := range t.NumFields() {
			em.copyMemory(t.Field(i).Type, em.Func.Field(to, i), em.Func.Field(from, i))
		}
	}
}

// Member returns field i of a struct, or element i of an array.
func (em *Emitter) Member(x Operand, i int) Operand {
	t := em.Scope.MemberType(x.Type, i)
	switch x.Mode {
	case IsZero:
		return Operand{Type: t, Mode: IsZero}
	case IsValue, InMap:
		return Of(t, em.Func.Extract(em.Load(x), i))
	case InVariable:
		x.Type, x.path = t, append(slices.Clip(x.path), i)
		return x
	}
	if syntax.Is[*types.Array](x.Type) {
		return em.Element(x, em.Func.Int(int64(i)))
	}
	x.maybeNil = false // The field op checks.
	return Operand{Type: t, Mode: AtRef, Value: em.Func.Field(em.Address(x), i), Fresh: x.Fresh, Fixed: x.Fixed}
}

// Follow selects fields, looking through pointers.
func (em *Emitter) Follow(x Operand, path []int) Operand {
	for _, i := range path {
		x = em.Member(em.Indirect(x), i)
	}
	return x
}

// Element returns an element of an array, slice or string.
func (em *Emitter) Element(x Operand, index build.Value) Operand {
	if !syntax.Is[*types.Array](x.Type) {
		return Operand{Type: syntax.Elem(x.Type), Mode: AtIndex, Value: em.Load(x), index: index}
	}
	x.maybeNil = false // Indexing checks.
	return Operand{Type: syntax.Elem(x.Type), Mode: AtIndex, Value: em.Address(x), index: index, Fresh: x.Fresh, Fixed: x.Fixed}
}

// Deref returns the place that a pointer points to.
func (em *Emitter) Deref(p Operand) Operand {
	return Operand{Type: syntax.Elem(p.Type), Mode: AtRef, Value: em.Load(p), maybeNil: true}
}

// Indirect looks through x if it is a pointer, as selectors and indexing do.
func (em *Emitter) Indirect(x Operand) Operand {
	if syntax.Is[*types.Pointer](x.Type) {
		return em.Deref(x)
	}
	return x
}
