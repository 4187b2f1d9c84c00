// Package heapop emits Go's operations on interfaces, growing slices, new strings, maps and
// channels, given operands that have been read. What Core lacks it leaves to the emitter's Runtime.
package heapop

import (
	"go/types"
	"math"
	"strconv"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/library"
)

var boolType = types.Typ[types.Bool]

// Holds reports whether the interface value x holds a t, or for an interface type, something that implements it.
func Holds(em *operand.Emitter, x operand.Operand, t types.Type) build.Value {
	if types.IsInterface(t) {
		return em.Func.Not(em.Func.IsNil(em.Load(em.Assignable(x, t))))
	}
	em.Runtime.Interface(em.Scope, x.Type)
	return em.Func.Is(em.Load(x), em.Runtime.Concrete(em.Scope, t))
}

// CanHold reports whether values of the interface type iface can hold a t. In generic code Go lets that be asked in vain.
func CanHold(iface, t types.Type) bool {
	return types.IsInterface(t) || types.Implements(t, iface.Underlying().(*types.Interface))
}

// Held returns the t that Holds has found in x.
func Held(em *operand.Emitter, x operand.Operand, t types.Type) operand.Operand {
	if types.IsInterface(t) {
		return em.Assignable(x, t)
	}
	return em.Results([]types.Type{t}, []build.Value{em.Func.Unbox(em.Load(x), em.Runtime.Concrete(em.Scope, t))})[0]
}

// TryAssert evaluates v, ok := x.(t).
func TryAssert(em *operand.Emitter, x operand.Operand, t types.Type) []operand.Operand {
	f := em.Func
	if !CanHold(x.Type, t) {
		return []operand.Operand{em.Zero(t), em.Scalar(boolType, 0)}
	}
	if types.IsInterface(t) {
		held := Held(em, x, t)
		return []operand.Operand{held, operand.Of(boolType, f.Not(f.IsNil(em.Load(held))))}
	}
	result, ok := em.Temporary(t), Holds(em, x, t)
	f.If(ok, func() { em.Store(result, Held(em, x, t)) })
	return []operand.Operand{em.Settle(result), operand.Of(boolType, ok)}
}

// Assert evaluates x.(t).
func Assert(em *operand.Emitter, x operand.Operand, t types.Type) operand.Operand {
	fail := func() {
		if em.Scope.Types.Mode == typemap.Linked { // Go words the panic.
			code := "_ = $0.($t0)"
			if !CanHold(x.Type, t) {
				code = "_ = interface{}($0).($t0)"
			}
			em.Runtime.InGo(em, operand.GoOp{What: "a failed assertion", Code: code, Types: []types.Type{t}}, x)
		}
		em.Func.Raise(op.WrongType, "")
	}
	switch {
	case !CanHold(x.Type, t):
		em.Func.If(em.Func.Bool(true), fail)
		return em.Zero(t)
	case types.IsInterface(t):
		held := Held(em, x, t)
		em.Func.If(em.Func.IsNil(em.Load(held)), fail)
		return held
	}
	em.Func.If(em.Func.Not(Holds(em, x, t)), fail)
	return Held(em, x, t)
}

// Panic passes a value to Go's panic.
func Panic(em *operand.Emitter, x operand.Operand) {
	em.Runtime.InGo(em, operand.GoOp{What: "panic", Code: "panic($0)"}, em.Assignable(x, types.NewInterfaceType(nil, nil)))
	em.Func.Raise(op.User, "panic returned")
}

// maxBytes is the size of the largest slice that Go's make tries to allocate on linux/amd64.
const maxBytes = 1 << 48

// MakeSlice evaluates make([]elem, length, capacity).
func MakeSlice(em *operand.Emitter, elem *core.Type, length, capacity build.Value) build.Value {
	f := em.Func
	if em.Scope.Types.Mode == typemap.Linked { // Go words the panic, which blames one size or the other.
		size, most := int64(elem.Size()), int64(math.MaxInt64)
		if size > 0 {
			most = maxBytes / size
		}
		unsigned := types.Typ[types.Uint64]
		n, c := f.Convert(core.U64, length), f.Convert(core.U64, capacity)
		f.If(f.Or(f.Gt(n, c), f.Gt(c, em.Load(em.Scalar(unsigned, uint64(most))))), func() {
			like := types.NewSlice(types.NewArray(types.Typ[types.Uint8], size))
			o := operand.GoOp{What: "a failed make", Code: "_ = make($t0, $0, $1)", Types: []types.Type{like}}
			em.Runtime.InGo(em, o, operand.Of(unsigned, n), operand.Of(unsigned, c))
			f.Raise(op.BadSize, "")
		})
	}
	return f.Alloc(elem, length, capacity)
}

// Append evaluates append(s, elems...), where elems is a list of elements, or with spread set one slice or string.
func Append(em *operand.Emitter, s operand.Operand, elems []operand.Operand, spread bool) build.Value {
	f, elem, slice := em.Func, syntax.Elem(s.Type), em.Load(s)
	if len(elems) == 0 || spread && syntax.IsNil(elems[0].Type) {
		return slice
	}
	if spread {
		return f.AppendAll(slice, em.Load(elems[0]))
	}
	for i, x := range elems {
		elems[i] = em.Settle(em.Assignable(x, elem))
	}
	length := f.Len(slice)
	grown := operand.Of(s.Type, f.Op(op.Grow, slice, f.Int(int64(len(elems)))))
	for i, x := range elems {
		index := length
		if i > 0 {
			index = f.Add(length, f.Int(int64(i)))
		}
		em.Store(em.Element(grown, index), x)
	}
	return grown.Value
}

// Bytes evaluates []byte(s), as the slice type t.
func Bytes(em *operand.Emitter, s operand.Operand, t types.Type) operand.Operand {
	f := em.Func
	return operand.Of(t, f.AppendAll(f.Alloc(core.U8, f.Int(0), f.Int(0)), em.Load(s)))
}

// Convert leaves the conversion of x to Go.
func Convert(em *operand.Emitter, x operand.Operand, t types.Type) operand.Operand {
	o := operand.GoOp{What: "unsafe.Pointer", Hint: refusal.HintUnsafe, Code: "$r0 = ($t0)($0)", Types: []types.Type{t}, Results: []types.Type{t}}
	if !syntax.Is[*types.Slice](x.Type) && !syntax.Is[*types.Slice](t) {
		o.Role = library.Pure
	}
	return em.Runtime.InGo(em, o, x)[0]
}

// ConvertAddress leaves to Go a conversion between unsafe.Pointer and uintptr.
func ConvertAddress(em *operand.Emitter, x operand.Operand, t types.Type) operand.Operand {
	o := operand.GoOp{Role: library.Address, Code: "$r0 = ($t0)($0)", Types: []types.Type{t}, Results: []types.Type{t}}
	if syntax.IsUnsafePointer(t) { // This is the conversion, in a form that go vet accepts.
		o.Role, o.Code = library.Tagged, "$r0 = ($t0)($unsafe.Add($unsafe.Pointer(nil), $0))"
	}
	return em.Runtime.InGo(em, o, x)[0]
}

// ChannelOp returns an operation on channels.
func ChannelOp(code string, results ...types.Type) operand.GoOp {
	return operand.GoOp{What: "a channel", Hint: refusal.HintThreads, Code: code, Results: results}
}

// Receive evaluates v, ok := <-c.
func Receive(em *operand.Emitter, c operand.Operand) []operand.Operand {
	return em.Runtime.InGo(em, ChannelOp("$r0, $r1 = <-$0", syntax.Elem(c.Type), boolType), c)
}

// Make evaluates make for a map or channel type t. sizes has at most one member.
func Make(em *operand.Emitter, t types.Type, sizes []operand.Operand) build.Value {
	size := em.Scalar(types.Typ[types.Int], 0)
	if len(sizes) > 0 {
		size = operand.Of(size.Type, em.Func.Convert(core.Int, em.Load(sizes[0])))
	}
	o := ChannelOp("$r0 = make($t0, $0)", t.Underlying())
	if syntax.Is[*types.Map](t) {
		o = operand.MapOp(library.MakeMap, o.Code, o.Results...)
	}
	o.Types = o.Results
	return em.Runtime.InGo(em, o, size)[0].Value
}

// Builtin leaves to Go a call of len, cap, clear or close on a map or channel, of print, or of a function of package unsafe.
func Builtin(em *operand.Emitter, builtin *types.Builtin, args []operand.Operand, results []types.Type) []operand.Operand {
	name, names := builtin.Name(), make([]string, len(args))
	for i := range args {
		names[i] = "$" + strconv.Itoa(i)
	}
	o := operand.GoOp{What: name, Hint: refusal.HintHost, Results: results}
	switch {
	case builtin.Pkg() == types.Unsafe:
		o.What, o.Hint, name = "unsafe."+name, refusal.HintUnsafe, "$unsafe."+name
		if strings.HasSuffix(name, "Data") || strings.HasSuffix(name, "Add") {
			o.Role = library.Pure
		}
	case strings.HasPrefix(name, "print"):
	case syntax.Is[*types.Chan](args[0].Type):
		o = ChannelOp("", results...)
	case name == "len":
		o = operand.MapOp(library.MapLen, "", results...)
	default:
		o = operand.MapOp("", "")
	}
	o.Code = name + "(" + strings.Join(names, ", ") + ")"
	if len(results) > 0 {
		o.Code = "$r0 = " + o.Code
	}
	return em.Runtime.InGo(em, o, args...)
}
