package jit

import (
	"context"
	"reflect"
	"runtime"
	"sync"
	"unsafe"

	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/marshal"
)

// Func is an entry with Go types. It is safe for concurrent use.
type Func[In, Out any] struct {
	binding
	// leak is always nil. That Call might store its argument there puts all that the
	// argument points to in the heap, where it cannot move while native code holds
	// its address. The argument itself stays on the stack.
	leak *In
}

// A binding is the part of a Func that does not depend on its types.
type binding struct {
	unit       *Unit
	in, out    *marshal.Plan
	background uintptr // the typeWord of context.Background, which need not be asked whether it is done
	words      bool    // whether an In starts with its lanes
	direct     bool    // whether it does, and they need no checking
	quick      bool    // whether an In is easily read, and an Out is the start of the result words
}

// Bind checks Go types against a unit's signature. In is a struct with a field
// for each remaining parameter, and Out one with a field for each result; where
// there is only one, its own type will do too. Named types match by their shape, and
// fields by their order; a field with the name of a value in another position is refused.
func Bind[In, Out any](u *Unit) (f *Func[In, Out], err error) {
	if !u.exists() {
		return nil, ErrNoUnit
	}
	f = &Func[In, Out]{binding: binding{unit: u, background: typeWord(context.Background())}}
	if f.in, err = u.params.match(u.realm, reflect.TypeFor[In]()); err != nil {
		return nil, err
	}
	if f.out, err = u.results.match(u.realm, reflect.TypeFor[Out]()); err != nil {
		return nil, err
	}
	f.words = f.in.Words()
	f.direct = f.words && u.admission == nil
	f.quick = (f.words || f.in.Plain() && u.params.lanes <= quickLanes) &&
		f.out.Scalars() && reflect.TypeFor[Out]().Size() <= 8*abi.ResultWords && (u.admission == nil || !u.admission.watches && !u.admission.errors)
	return f, nil
}

// typeWord returns the first word of an interface, which is the same only for values of one type.
func typeWord(ctx context.Context) uintptr { return *(*uintptr)(unsafe.Pointer(&ctx)) }

// Unit returns the unit that f calls, or nil if f is nil.
func (f *Func[In, Out]) Unit() *Unit {
	if f == nil {
		return nil
	}
	return f.unit
}

// Call runs the entry, without reflection or allocation. Its errors are those of [Unit.Call].
func (f *Func[In, Out]) Call(ctx context.Context, in In) (out Out, err error) {
	if f.leak != nil {
		*f.leak = in
	}
	e := f.unit.ready.Load()
	if e == nil || !f.quick || typeWord(ctx) != f.background && (ctx == nil || ctx.Err() != nil) {
		var converted Out
		err = f.convert(ctx, unsafe.Pointer(&in), unsafe.Pointer(&converted))
		return converted, err
	}
	args := unsafe.Pointer(&in)
	if !f.direct {
		if !f.words {
			var lanes [quickLanes]uint64
			f.in.ReadPlain(args, lanes[:])
			args = unsafe.Pointer(&lanes)
		}
		if a := f.unit.admission; a != nil {
			if refusal := a.screen.Check(unsafe.Slice((*uint64)(args), f.unit.params.lanes)); refusal != nil {
				return out, refusedStatic(f.unit.params.owner, refusal)
			}
		}
	}
	var words [abi.ResultWords]uint64
	if e.IsLeaf() {
		if words[0], words[1], err = e.RunLeaf(args); err == nil {
			return *(*Out)(unsafe.Pointer(&words)), nil
		}
	}
	err = f.unit.finishQuick(ctx, e, args, &words, err)
	if runtime.KeepAlive(&in); err != nil {
		return out, err
	}
	return *(*Out)(unsafe.Pointer(&words)), nil
}

// finishQuick is the rest of a quick call: all of it, unless a leaf has failed with err.
func (u *Unit) finishQuick(ctx context.Context, e *machine.Entry, args unsafe.Pointer, words *[abi.ResultWords]uint64, err error) error {
	s := machine.State{Context: ctx, Fuel: u.fuel, Budget: u.heapBudget}
	if err == nil {
		err = e.Run(&s, args, unsafe.Pointer(words))
	}
	if err != nil || s.Deoptimized > 0 {
		err = u.settle(e, &s, unsafe.Slice((*uint64)(args), u.params.lanes), words[:], err)
	}
	s.Scope.Close()
	return err
}

// How many lanes fit in a call's own frame: of the arguments of a quick call, and of the arguments and results of any other.
const quickLanes, stackLanes = 8, 16

var laneBuffers = sync.Pool{New: func() any { return new([]uint64) }}

// convert is a call that goes through a buffer of lanes.
func (b *binding) convert(ctx context.Context, in, out unsafe.Pointer) error {
	u := b.unit
	var own [stackLanes]uint64
	var pooled *[]uint64
	lanes := own[:]
	if need := u.params.lanes + u.resultRoom(); need > stackLanes {
		if pooled = laneBuffers.Get().(*[]uint64); len(*pooled) < need {
			*pooled = make([]uint64, need)
		}
		lanes = *pooled
	}
	args, results := lanes[:u.params.lanes], lanes[u.params.lanes:]
	s := machine.State{Context: ctx, Fuel: u.fuel}
	err := b.in.Read(&s.Scope, in, args)
	if err != nil {
		err = &ArgumentError{Func: u.params.owner, Err: err}
	} else if err = u.run(&s, args, results); err == nil {
		err = b.out.Write(&s.Scope, out, results)
	}
	runtime.KeepAlive(in)
	s.Scope.Close()
	if pooled != nil {
		laneBuffers.Put(pooled)
	}
	return err
}
