package trace

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/library"
)

// maxDryBytes is the size of the largest object that a dry run allocates.
const maxDryBytes = 1 << 16

// A dryRun carries out the operations of a trace on the live state. Its stores go to a buffer.
type dryRun struct {
	source   *Source
	state    unsafe.Pointer
	values   []Words // by Ref
	types    []*core.Type
	views    []uintptr
	stores   []bufferedStore
	results  []Words // of the last host call
	args     []Words
	sampling bool
	accesses uint64 // so far, as the time of a sample

	// promised holds the first value that was seen at each promised address, if promises are checked.
	promised map[unsafe.Pointer]Words
	broken   *Op // the operation that found a promise broken
}

type bufferedStore struct {
	at    unsafe.Pointer
	value Words
}

func (r *dryRun) start(state unsafe.Pointer, sampling bool) {
	r.sampling = sampling
	r.state, r.values, r.types, r.views, r.stores = state, r.values[:0], r.types[:0], r.views[:0], r.stores[:0]
}

// release lets go of the guest's memory.
func (r *dryRun) release() {
	r.state = nil
	clear(r.values[:cap(r.values)])
	clear(r.stores[:cap(r.stores)])
	clear(r.results[:cap(r.results)])
	clear(r.args[:cap(r.args)])
}

// run carries out an operation and gives its value the next Ref. It reports false if the operation would panic.
func (r *dryRun) run(o *Op) bool {
	r.args = r.args[:0]
	for _, arg := range o.Args {
		r.args = append(r.args, r.values[arg])
	}
	var first *core.Type
	if len(o.Args) > 0 {
		first = r.types[o.Args[0]]
	}
	second := op.Invalid
	if len(o.Args) > 1 {
		second = r.types[o.Args[1]].Kind()
	}
	value, ok := r.evaluate(o, first, second, r.args)
	if r.sampling {
		r.sample(o, value)
	}
	r.values, r.types = append(r.values, value), append(r.types, o.Type)
	return ok
}

// sample notes where an access is and what it loads, and for each address the view that it is an element of.
func (r *dryRun) sample(o *Op, value Words) {
	var view uintptr
	switch o.Op {
	case op.Index:
		view = uintptr(r.args[0].Pointer)
	case op.Field:
		view = r.views[o.Args[0]]
	case op.Load, op.Store, op.AtomicLoad:
		if o.Samples == nil {
			o.Samples = new(Samples)
		}
		r.accesses++
		o.Samples.add(r.accesses, uintptr(r.args[0].Pointer), r.views[o.Args[0]])
		o.observe(value, o.Op == op.Load && (!o.Type.HasPointers() || o.Type.Kind() == op.String))
	case op.CallHost:
		if !o.ran || o.Steady > 0 {
			slot := r.source.slotOf(int(o.Imm), r.args)
			o.observe(Words{Bits: uint64(slot)}, slot >= 0)
		}
	}
	r.views = append(r.views, view)
}

// observe counts a run that has given a value, which may be of no use to know.
func (o *Op) observe(value Words, useful bool) {
	if useful && (!o.ran || o.Steady > 0 && o.Value == value) {
		o.Value, o.Steady = value, o.Steady+1
	} else {
		o.Value, o.Steady = Words{}, 0
	}
	o.ran = true
}

// evaluate gives the value of an operation, whose first operand has the given type and whose second the given kind.
func (r *dryRun) evaluate(o *Op, first *core.Type, second op.Kind, args []Words) (Words, bool) {
	switch o.Op {
	case State:
		return Words{Pointer: r.state}, true
	case op.Const:
		return o.Value, true
	case Assume:
		return Words{}, true
	case Promise:
		if args[0] != o.Value {
			r.broken = o
		}
		return Words{}, args[0] == o.Value
	case op.Field, op.Index, op.Reslice, op.View:
		return derive(o, first, args)
	case op.Load, op.Store, op.AtomicLoad:
		if args[0].Pointer == nil {
			return Words{}, false
		}
		return r.access(o, args), r.broken == nil
	case op.New:
		object, ok := r.allocate(o.Type.Elem(), 0, 1)
		return Words{Pointer: object.Pointer}, ok
	case op.Alloc:
		return r.allocate(o.Type.Elem(), args[0].Bits, args[1].Bits)
	case op.Is:
		seen := r.source.TypeOf(first, args[0])
		if o.ran && seen != o.Seen {
			seen = nil
		}
		o.Seen, o.ran = seen, true
	case op.CallHost:
		return Words{}, r.callHost(int(o.Imm), args)
	case op.Extract:
		return r.results[o.Imm], true
	}
	return Fold(o, first, second, args)
}

// Fold computes an operation that neither reads nor writes memory that can change. It reports false if the
// operation is not of that sort or would panic. Its first operand has the given type, and its second the given kind.
func Fold(o *Op, first *core.Type, second op.Kind, args []Words) (Words, bool) {
	switch o.Op {
	case op.Select:
		return args[2-args[0].Bits], true
	case op.Len:
		return Words{Bits: args[0].Bits}, true
	case op.Cap:
		return Words{Bits: args[0].Cap}, true
	case op.IsNil:
		return Bit(args[0].IsNil(first.Kind())), true
	case op.Same:
		return Bit(args[0].Pointer == args[1].Pointer), true
	case op.Equal:
		return Bit(args[0].Text() == args[1].Text()), true
	case op.Compare:
		return Words{Bits: uint64(cmp.Compare(args[0].Text(), args[1].Text()))}, true
	case op.Concat:
		var joined strings.Builder
		for _, part := range args {
			joined.WriteString(part.Text())
		}
		return ofText(joined.String()), true
	case op.Box:
		return o.Concrete.Box(args), true
	case op.Is:
		return Bit(args[0].Bits == o.Concrete.Word), true
	case op.Unbox:
		if args[0].Bits != o.Concrete.Word {
			return Words{}, false
		}
		return o.Concrete.Unbox(args[0], int(o.Imm)), true
	case op.CallMath:
		var x [3]float64
		for i, arg := range args {
			x[i] = math.Float64frombits(arg.Bits)
		}
		return Words{Bits: math.Float64bits(op.Math(o.Imm).Eval(x[0], x[1], x[2]))}, true
	}
	if o.Op.IsWide() {
		bits, fault := op.EvalWide(o.Op, args[0].Bits, args[1].Bits, args[2].Bits)
		return Words{Bits: bits}, fault == op.NoFault
	}
	if !o.Op.IsScalar() {
		return Words{}, false
	}
	if o.Op.Info().Form == op.Cast {
		second = o.Type.Kind()
	}
	bits, fault := op.Eval(o.Op, first.Kind(), second, args[0].Bits, args[len(args)-1].Bits)
	return Words{Bits: bits}, fault == op.NoFault
}

// derive computes a view from another, of type from.
func derive(o *Op, from *core.Type, args []Words) (Words, bool) {
	x, elem := args[0], from.Elem()
	if from.Kind() == op.Ref && x.Pointer == nil {
		return Words{}, false
	}
	if o.Op == op.Field {
		return Words{Pointer: unsafe.Add(x.Pointer, elem.Offset(int(o.Imm)))}, true
	}
	switch from.Kind() {
	case op.Ref:
		x.Bits, x.Cap, elem = uint64(elem.NumFields()), uint64(elem.NumFields()), elem.Elem()
	case op.String, op.Span:
		x.Cap = x.Bits
	}
	switch {
	case o.Op == op.View:
		return x, true
	case o.Op == op.Index && args[1].Bits < x.Bits:
		return Words{Pointer: unsafe.Add(x.Pointer, int64(args[1].Bits)*elem.Size())}, true
	case o.Op == op.Index:
		return Words{}, false
	}
	low, high, limit := args[1].Bits, args[2].Bits, args[len(args)-1].Bits
	if low > high || high > limit || limit > x.Cap {
		return Words{}, false
	}
	if low < limit {
		x.Pointer = unsafe.Add(x.Pointer, int64(low)*elem.Size())
	}
	x.Bits, x.Cap = high-low, limit-low
	if from.Kind() != op.Slice {
		x.Cap = 0
	}
	return x, true
}

func (r *dryRun) access(o *Op, args []Words) Words {
	at := args[0].Pointer
	switch {
	case o.Op == op.Store:
		r.stores = append(r.stores, bufferedStore{at, args[1]})
		return Words{}
	case o.Op == op.AtomicLoad && o.Type.HasPointers():
		return Words{Pointer: atomic.LoadPointer((*unsafe.Pointer)(at))}
	case o.Op == op.AtomicLoad && o.Type.Size() == 4:
		return Words{Bits: o.Type.Kind().Wrap(uint64(atomic.LoadUint32((*uint32)(at))))}
	case o.Op == op.AtomicLoad:
		return Words{Bits: atomic.LoadUint64((*uint64)(at))}
	}
	for _, s := range slices.Backward(r.stores) {
		if s.at == at {
			return s.value
		}
	}
	value := Read(o.Type, at)
	if o.Name != "" && r.promised != nil {
		if first, seen := r.promised[at]; seen && first != value {
			r.broken = o
		}
		r.promised[at] = value
	}
	return value
}

func (r *dryRun) allocate(elem *core.Type, length, capacity uint64) (Words, bool) {
	if length > capacity || capacity > maxDryBytes || int64(capacity)*elem.Size() > maxDryBytes {
		return Words{}, false
	}
	return Words{r.source.allocator(elem).Make(int(length), int(capacity)).Data, length, capacity}, true
}

// callHost calls a host that has a role, unless the role is to change a map.
func (r *dryRun) callHost(index int, args []Words) bool {
	r.results = r.results[:0]
	switch r.source.Roles[index] {
	case library.MapStore:
		return args[0].Pointer != nil
	case library.MapDelete:
		return true
	case library.MakeMap:
		if args[0].Bits > maxDryBytes {
			return false
		}
	}
	host, function := &r.source.Program.Hosts[index], r.source.Host(index)
	in := make([]reflect.Value, len(host.Params))
	for i, t := range host.Params {
		cell := reflect.New(function.Type().In(i))
		for _, leaf := range r.source.Leaves(t) {
			args[0].Write(leaf.Type, unsafe.Add(cell.UnsafePointer(), leaf.Offset))
			args = args[1:]
		}
		in[i] = cell.Elem()
	}
	for i, result := range function.Call(in) {
		cell := reflect.New(result.Type())
		cell.Elem().Set(result)
		for _, leaf := range r.source.Leaves(host.Results[i]) {
			r.results = append(r.results, Read(leaf.Type, unsafe.Add(cell.UnsafePointer(), leaf.Offset)))
		}
	}
	return true
}
