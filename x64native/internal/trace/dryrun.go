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
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/core/support/library"
)

// maxDryBytes is the size of the largest object that a dry run allocates.
const maxDryBytes = 1 << 16

// A dryRun carries out the operations of a trace on the live state. Its stores go to a buffer.
type dryRun struct {
	source   *Source
	state    unsafe.Pointer
	values   []result // by Ref
	stores   storeBuffer
	results  []Words // of the last host call
	args     []Words
	sampling bool
	accesses uint64 // so far, as the time of a sample

	promised map[unsafe.Pointer]Words // that of the profile
	broken   *Op                      // the operation that found a promise broken
}

// A result is the value of an operation. For an address, view is that of the sequence that it is an element of.
type result struct {
	Words
	view Extent
}

func (r *dryRun) start(state unsafe.Pointer, sampling bool) {
	r.sampling = sampling
	r.state, r.values = state, r.values[:0]
	r.stores.reset()
}

// release lets go of the guest's memory.
func (r *dryRun) release() {
	r.state, r.promised = nil, nil
	clear(r.values[:cap(r.values)])
	r.stores = storeBuffer{}
	clear(r.results[:cap(r.results)])
	clear(r.args[:cap(r.args)])
}

// run carries out operations, and gives their values the next Refs. It reports false if one would panic.
// The commonest, which are most of a trace, take their operands where they are.
func (r *dryRun) run(ops []Op) bool {
	next := len(r.values)
	r.values = slices.Grow(r.values, len(ops))[:next+len(ops)]
	values := r.values
	for i := range ops {
		o, to := &ops[i], &values[next+i]
		switch o.Op {
		case op.Const:
			to.Words = o.Value
		case State:
			*to = result{Words: Words{Pointer: r.state}}
		case op.Field:
			from := &values[o.Args[0]]
			if from.Pointer == nil {
				return false
			}
			*to = result{Words{Pointer: fieldOf(from.Pointer, o.first, o.Imm)}, from.view}
		case op.Load, op.Store, op.AtomicLoad:
			if !r.loadOrStore(o, to) {
				return false
			}
		default:
			r.args = r.args[:0]
			for _, arg := range o.Args {
				r.args = append(r.args, values[arg].Words)
			}
			value, ok := r.evaluate(o, r.args)
			if !ok {
				return false
			}
			*to = result{Words: value}
			if o.Op == op.Index {
				start := uint32(uintptr(r.args[0].Pointer))
				to.view = Extent{start, start + uint32(r.args[0].Cap)*uint32(o.Type.Elem().Size())}
			}
		}
	}
	return true
}

func fieldOf(record unsafe.Pointer, ref *core.Type, field uint64) unsafe.Pointer {
	return unsafe.Add(record, ref.Elem().Offset(int(field)))
}

// observe counts a run that has given a value, which may be of no use to know.
func (o *Op) observe(value Words, useful bool) {
	switch {
	case !o.ran && useful:
		o.Value, o.Steady = value, 1
	case o.Steady == 0:
	case useful && o.Value == value:
		o.Steady++
	default:
		o.Value, o.Steady = Words{}, 0
	}
	o.ran = true
}

// evaluate gives the value of an operation that is no load or store.
func (r *dryRun) evaluate(o *Op, args []Words) (Words, bool) {
	switch o.Op {
	case Assume:
		return Words{}, true
	case Promise:
		if args[0] != o.Value {
			r.broken = o
		}
		return Words{}, args[0] == o.Value
	case op.Field, op.Index, op.Reslice, op.View:
		return derive(o, o.first, args)
	case op.Grow:
		return r.grow(o, args[0], args[1].Bits)
	case op.New:
		object, ok := r.allocate(o.Type.Elem(), 0, 1)
		return Words{Pointer: object.Pointer}, ok
	case op.Alloc:
		return r.allocate(o.Type.Elem(), args[0].Bits, args[1].Bits)
	case op.Is:
		if !o.ran {
			o.Seen, o.ran = r.source.TypeOf(o.first, args[0]), true
		} else if o.Seen != nil && o.Seen.Word != args[0].Bits {
			o.Seen = nil
		}
	case op.Len:
		if r.sampling && (!o.ran || o.Steady > 0) {
			o.observe(Words{Bits: args[0].Bits}, true)
		}
	case op.CallHost:
		if r.sampling && (!o.ran || o.Steady > 0) {
			r.source.observePlace(o, args)
		}
		return Words{}, r.callHost(int(o.Imm), args)
	case op.Extract:
		return r.results[o.Imm], true
	}
	return Fold(o, o.first, o.second, args)
}

// Fold computes an operation that neither reads nor writes memory that can change. It reports false if the
// operation is not of that sort or would panic. Its first operand has the given type, and its second the given kind.
func Fold(o *Op, first *core.Type, second op.Kind, args []Words) (Words, bool) {
	switch o.Op {
	case op.Select:
		return args[2-args[0].Bits], true
	case Address:
		return Words{Bits: uint64(uintptr(args[0].Pointer))}, true
	case Tagged:
		return Words{Pointer: unsafe.Add(nil, args[0].Bits)}, true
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
		return Words{Pointer: fieldOf(x.Pointer, from, o.Imm)}, true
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

// loadOrStore carries out a load or store, and notes where it is and what it loads.
func (r *dryRun) loadOrStore(o *Op, to *result) bool {
	address := &r.values[o.Args[0]]
	if address.Pointer == nil {
		return false
	}
	if o.Op == op.Store {
		r.stores.add(address.Pointer, r.values[o.Args[1]].Words)
	} else {
		*to = result{Words: r.load(o, address.Pointer)}
	}
	if r.sampling {
		r.accesses++
		o.Samples.add(r.accesses, uintptr(address.Pointer), address.view)
		if o.Op == op.Load && (!o.ran || o.Steady > 0) {
			o.observe(to.Words, !o.Type.HasPointers() || o.Type.Kind() == op.String)
		}
	}
	return r.broken == nil
}

func (r *dryRun) load(o *Op, at unsafe.Pointer) Words {
	switch {
	case o.Op == op.Load:
	case o.Type.HasPointers():
		return Words{Pointer: atomic.LoadPointer((*unsafe.Pointer)(at))}
	case o.Type.Size() == 4:
		return Words{Bits: o.Type.Kind().Wrap(uint64(atomic.LoadUint32((*uint32)(at))))}
	default:
		return Words{Bits: atomic.LoadUint64((*uint64)(at))}
	}
	if stored := r.stores.find(at); stored != nil {
		return *stored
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

// grow adds some elements to a slice, as append does. If that moves it, the buffered stores to its elements move too.
func (r *dryRun) grow(o *Op, x Words, count uint64) (Words, bool) {
	if count > maxDryBytes {
		return Words{}, false
	}
	elem := o.Type.Elem()
	grown := r.source.allocator(elem).Grow(heap.Slice{Data: x.Pointer, Len: int(x.Bits), Cap: int(x.Cap)}, int(count))
	if r.sampling {
		o.observe(Words{}, grown.Data == x.Pointer)
	}
	for _, s := range r.stores.list {
		if offset := uintptr(s.at) - uintptr(x.Pointer); grown.Data != x.Pointer && uint64(offset) < x.Bits*uint64(elem.Size()) {
			r.stores.add(unsafe.Add(grown.Data, offset), s.value)
		}
	}
	return Words{grown.Data, uint64(grown.Len), uint64(grown.Cap)}, true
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
	host, function := &r.source.Program.Hosts[index], reflect.ValueOf(r.source.Hosts[index])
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
		at := addressOf(result)
		for _, leaf := range r.source.Leaves(host.Results[i]) {
			r.results = append(r.results, Read(leaf.Type, unsafe.Add(at, leaf.Offset)))
		}
	}
	return true
}

// addressOf returns the address of a copy of a value.
func addressOf(v reflect.Value) unsafe.Pointer {
	cell := reflect.New(v.Type())
	cell.Elem().Set(v)
	return cell.UnsafePointer()
}
