package operand

import (
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/support/library"
)

// A Runtime supplies what depends on how the program is joined to Go.
type Runtime interface {
	// FuncValue returns the run-time value of a known function.
	FuncValue(em *Emitter, x Operand) build.Value
	// MethodValue returns x.method as a run-time value of type t.
	MethodValue(em *Emitter, x Operand, method *types.Func, t types.Type) Operand
	// Interface returns the Core type of an interface whose values are made, tested or compared.
	Interface(sc *typed.Scope, t types.Type) *core.Type
	// Concrete returns a type that interface values are made of or tested for.
	Concrete(sc *typed.Scope, t types.Type) build.Concrete
	// Convert returns the interface value x as another type of interface, or nil if what it holds does not implement that.
	Convert(em *Emitter, x Operand, to types.Type) build.Value
	// Equal is == on two values of one interface type.
	Equal(em *Emitter, x, y Operand) build.Value
	// InGo leaves an operation to Go, or refuses it.
	InGo(em *Emitter, o GoOp, args ...Operand) []Operand
}

// A GoOp is an operation that Core lacks, as the body of a Go function.
type GoOp struct {
	What, Hint string // for refusing it
	Role       library.Role
	// Code is Go statements, in which $0 is the first argument, $r0 the first result and $t0 the first of Types.
	Code    string
	Types   []types.Type
	Results []types.Type
}

// box converts x to the interface type t.
func (em *Emitter) box(x Operand, t types.Type) Operand {
	f, sc := em.Func, em.Scope
	if !types.IsInterface(x.Type) {
		return Of(t, f.Box(em.Runtime.Interface(sc, t), em.Runtime.Concrete(sc, types.Default(x.Type)), em.Load(x)))
	}
	if sc.CoreType(x.Type).Equal(sc.CoreType(t)) {
		return Of(t, em.Load(x))
	}
	return Of(t, em.Runtime.Convert(em, x, t))
}

// MapOp returns an operation on a map.
func MapOp(role library.Role, code string, results ...types.Type) GoOp {
	return GoOp{What: "a map", Hint: refusal.HintMap, Role: role, Code: code, Results: results}
}

// Entry returns the place of a key in a map.
func (em *Emitter) Entry(m, key Operand) Operand {
	t := m.Type.Underlying().(*types.Map)
	return Operand{Type: t.Elem(), Mode: InMap, Value: em.Load(m), index: em.Load(em.Assignable(key, t.Key())), owner: t}
}

func (x Operand) mapAndKey() []Operand {
	return []Operand{Of(x.owner, x.Value), Of(x.owner.Key(), x.index)}
}

// Lookup returns what an entry of a map holds, and whether it is there.
func (em *Emitter) Lookup(entry Operand) []Operand {
	return em.Runtime.InGo(em, MapOp(library.MapLookup, "$r0, $r1 = $0[$1]", entry.owner.Elem(), types.Typ[types.Bool]), entry.mapAndKey()...)
}

// Delete removes an entry of a map.
func (em *Emitter) Delete(entry Operand) {
	em.Runtime.InGo(em, MapOp(library.MapDelete, "delete($0, $1)"), entry.mapAndKey()...)
}

func (em *Emitter) storeEntry(entry, x Operand) {
	em.Runtime.InGo(em, MapOp(library.MapStore, "$0[$1] = $2"), append(entry.mapAndKey(), Of(entry.owner.Elem(), em.Load(x)))...)
}

// Results returns the operands for values that a host or an intrinsic gave.
func (em *Emitter) Results(list []types.Type, values []build.Value) []Operand {
	results := make([]Operand, len(list))
	for i, t := range list {
		results[i] = Of(t, values[i])
		if typemap.IsLarge(em.Scope.CoreType(t)) {
			results[i] = em.Spill(results[i])
		}
	}
	return results
}
