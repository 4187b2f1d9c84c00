package translate

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// targets works out what the calls of interface methods and function values in a program may reach.
// It is told of those calls and of types as translation goes on, and yields each target once.
type targets struct {
	types      []types.Type
	typeNames  map[string]bool
	methods    []*calledMethod
	methodKeys map[string]bool
	reached    map[string]bool // by the names of a type and a method
	name       func(types.Type) string

	values     []*funcValue // those that no call has reached yet
	signatures []*types.Signature
	checked    int // how many of the signatures have been looked for
}

// A calledMethod is a method of an interface.
type calledMethod struct {
	iface  *types.Interface
	method *types.Func
	seen   int // how many of the types it has been looked for in
}

func newTargets(name func(types.Type) string) *targets {
	return &targets{typeNames: map[string]bool{}, methodKeys: map[string]bool{}, reached: map[string]bool{}, name: name}
}

// once reports whether key is new to a set, and adds it.
func once(set map[string]bool, key string) bool {
	known := set[key]
	set[key] = true
	return !known
}

func (ts *targets) addType(t types.Type) {
	if once(ts.typeNames, ts.name(t)) {
		ts.types = append(ts.types, t)
	}
}

// addPackage adds the types that a package declares and that have methods, with the pointers to them.
func (ts *targets) addPackage(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		obj, ok := pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok || obj.IsAlias() {
			continue
		}
		named, ok := obj.Type().(*types.Named)
		if ok && named.TypeParams().Len() == 0 && !types.IsInterface(named) && (named.NumMethods() > 0 || syntax.Is[*types.Struct](named)) {
			ts.addType(named)
			ts.addType(types.NewPointer(named))
		}
	}
}

func (ts *targets) addMethod(iface types.Type, method *types.Func) {
	if once(ts.methodKeys, ts.name(iface)+" "+method.Id()) {
		ts.methods = append(ts.methods, &calledMethod{iface: iface.Underlying().(*types.Interface), method: method})
	}
}

// eachNewMethod yields the types that implement an interface, with a method of it that is called.
func (ts *targets) eachNewMethod(yield func(t types.Type, method *types.Func)) {
	for i := 0; i < len(ts.methods); i++ {
		for m := ts.methods[i]; m.seen < len(ts.types); m.seen++ {
			if t := ts.types[m.seen]; types.Implements(t, m.iface) && once(ts.reached, ts.name(t)+" "+m.method.Id()) {
				yield(t, m.method)
			}
		}
	}
}

func (ts *targets) addSignature(sig *types.Signature) {
	if !slices.ContainsFunc(ts.signatures, func(other *types.Signature) bool { return types.Identical(sig, other) }) {
		ts.signatures = append(ts.signatures, sig)
	}
}

// eachNewValue yields the function values that have the signature of a call.
func (ts *targets) eachNewValue(yield func(*funcValue)) {
	for ; ts.checked < len(ts.signatures); ts.checked++ {
		for _, value := range ts.values {
			if types.Identical(value.sig, ts.signatures[ts.checked]) {
				yield(value)
			}
		}
	}
}
