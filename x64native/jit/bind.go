package jit

import (
	"context"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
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
	// One of these is the unit's own, if its leaf or its packed entry takes In and Out as they are. Otherwise they point to none.
	leaf, packed *atomic.Pointer[machine.Entry]
	none         atomic.Pointer[machine.Entry]
	words        bool // whether an In starts with its words
	direct       bool // whether it does, and they need no checking
	quick        bool // whether an In is easily read, and an Out is the start of the result words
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
	f.in, err = u.params.match(u.realm, reflect.TypeFor[In]())
	if err != nil {
		return nil, err
	}
	f.out, err = u.results.match(u.realm, reflect.TypeFor[Out]())
	if err != nil {
		return nil, err
	}
	f.words = f.in.Words()
	f.direct = f.words && u.admission == nil
	f.quick = (f.words || f.in.Plain() && u.params.words <= quickWords) &&
		f.out.Scalars() && reflect.TypeFor[Out]().Size() <= 8*abi.ResultWords && u.admission.isSimple()
	f.leaf, f.packed = &f.none, &f.none
	switch asWords := f.direct && f.quick; {
	case (!asWords || u.params.words > abi.EntryWords) && f.canPack() && u.pack():
		f.packed = &u.packed
	case asWords:
		f.leaf = &u.leaf
	}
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
	// Each failure returns at once, so that Go lays out the common paths without a taken branch.
	if typeWord(ctx) != f.background {
		if ctx == nil || ctx.Err() != nil {
			return f.callConverting(ctx, &in)
		}
	}
	if e := f.leaf.Load(); e != nil {
		var returned [abi.ResultWords]uint64
		returned[0], returned[1], err = e.RunLeaf(ctx, unsafe.Pointer(&in))
		if err != nil {
			return f.callEntry(ctx, e, &in, err)
		}
		runtime.KeepAlive(&in)
		return *(*Out)(unsafe.Pointer(&returned)), nil
	}
	packed := f.packed.Load()
	if packed == nil {
		return f.callEntry(ctx, f.unit.ready.Load(), &in, nil)
	}
	var stored Out
	err = packed.RunPacked(unsafe.Pointer(&in), unsafe.Pointer(&stored))
	if err != nil {
		return f.afterPacked(ctx, &in, err)
	}
	return stored, nil
}

// afterPacked ends a call whose packed entry has failed. A call that was only too long starts again.
func (f *Func[In, Out]) afterPacked(ctx context.Context, in *In, err error) (out Out, _ error) {
	if err != machine.ErrLong {
		return out, err
	}
	f.packed.Store(nil)
	return f.callEntry(ctx, f.unit.ready.Load(), in, nil)
}

// callEntry is a call of the unit's ordinary entry, which may be nil, or the rest of one if a leaf has failed with err.
func (f *Func[In, Out]) callEntry(ctx context.Context, e *machine.Entry, in *In, err error) (out Out, _ error) {
	if e == nil || !f.quick {
		return f.callConverting(ctx, in)
	}
	var returned [abi.ResultWords]uint64
	err = f.callQuickly(ctx, e, unsafe.Pointer(in), &returned, err)
	if err != nil {
		return out, err
	}
	return *(*Out)(unsafe.Pointer(&returned)), nil
}

func (f *Func[In, Out]) callConverting(ctx context.Context, in *In) (out Out, err error) {
	err = f.convert(ctx, unsafe.Pointer(in), unsafe.Pointer(&out))
	return out, err
}

// callQuickly is a quick call, or the rest of one if a leaf has failed with err.
func (b *binding) callQuickly(ctx context.Context, e *machine.Entry, in unsafe.Pointer, returned *[abi.ResultWords]uint64, err error) error {
	u, args := b.unit, in
	if !b.direct {
		if !b.words {
			var words [quickWords]uint64
			b.in.ReadPlain(in, words[:])
			args = unsafe.Pointer(&words)
		}
		if a := u.admission; a != nil {
			if refusal := a.screen.Check(unsafe.Slice((*uint64)(args), u.params.words)); refusal != nil {
				return refusedStatic(u.params.owner, refusal)
			}
		}
		if e.IsLeaf() {
			returned[0], returned[1], err = e.RunLeaf(ctx, args)
			runtime.KeepAlive(in)
			if err == nil {
				return nil
			}
		}
	}
	var s machine.State // A literal would be built elsewhere and copied, which stalls the processor.
	s.Context, s.Fuel, s.Budget = ctx, u.fuel, u.heapBudget
	switch {
	case err != nil:
	case e.IsInline():
		err = e.RunInline(&s, args, unsafe.Pointer(returned))
	default:
		err = e.Run(&s, args, unsafe.Pointer(returned))
	}
	if err != nil || s.Deoptimized > 0 {
		err = u.settle(e, &s, unsafe.Slice((*uint64)(args), u.params.words), returned[:], err)
	}
	s.Scope.Close()
	runtime.KeepAlive(in)
	return err
}

// Call is compiled in the user's package, which can inline a function of package machine only if code that is not
// generic has inlined it here. Without this, a call of a leaf takes a third longer.
var _ = inlineLeafCall

func inlineLeafCall(e *machine.Entry) {
	_, _, _ = e.RunLeaf(context.Background(), nil)
	_ = e.RunPacked(nil, nil)
}

// How many words fit in a call's own frame: of the arguments of a quick call, and of the arguments and results of any other.
const quickWords, stackWords = 8, 16

var wordBuffers = sync.Pool{New: func() any { return new([]uint64) }}

// convert is a call that goes through a buffer of words.
func (b *binding) convert(ctx context.Context, in, out unsafe.Pointer) error {
	u := b.unit
	var own [stackWords]uint64
	var pooled *[]uint64
	words := own[:]
	if need := u.params.words + u.resultRoom(); need > stackWords {
		pooled = wordBuffers.Get().(*[]uint64)
		if len(*pooled) < need {
			*pooled = make([]uint64, need)
		}
		words = *pooled
	}
	args, results := words[:u.params.words], words[u.params.words:]
	s := machine.State{Context: ctx, Fuel: u.fuel}
	err := b.in.Read(&s.Scope, in, args)
	if err != nil {
		err = &ArgumentError{Func: u.params.owner, Err: err}
	} else {
		err = u.run(&s, args, results)
	}
	if err == nil {
		err = b.out.Write(&s.Scope, out, results)
	}
	runtime.KeepAlive(in)
	s.Scope.Close()
	if pooled != nil {
		wordBuffers.Put(pooled)
	}
	return err
}
