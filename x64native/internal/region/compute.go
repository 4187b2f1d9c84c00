package region

import (
	"encoding/binary"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/core/support/library"
	"github.com/residua/residua/x64native/internal/trace"
)

// This file writes the Core that computes a term.

// value returns the value of a term, computing it here if it is not in scope.
func (e *emitter) value(t *term) core.Value {
	if v := e.values[t.id]; v != 0 {
		return v - 1
	}
	if t.isConstant() {
		return e.constant(t) // It is cheaper to make again than to keep.
	}
	if t.pinned || t.op == op.Load || t.op == op.AtomicLoad {
		panic("region: term " + strconv.Itoa(int(t.id)) + " is used out of its scope")
	}
	return e.define(t, e.compute(t))
}

func (e *emitter) operands(terms []*term) (values []core.Value) {
	for _, t := range terms {
		if t.op != version {
			values = append(values, e.value(t))
		}
	}
	return values
}

func (e *emitter) constant(t *term) core.Value {
	switch {
	case t.kind().IsScalar():
		return e.add(op.Const, t.words.Bits, t.typ)
	case t.words == trace.Words{}:
		return e.add(op.Zero, 0, t.typ)
	}
	name := "constant " + strconv.Itoa(int(t.id))
	value := e.externs[name]
	if !value.IsValid() {
		value = reflect.New(heap.Bindings{}.GoType(t.typ)).Elem()
		t.words.Write(t.typ, unsafe.Pointer(value.UnsafeAddr()))
	}
	return e.extern(name, t.typ, value)
}

func (e *emitter) compute(t *term) core.Value {
	switch t.op {
	case either:
		return e.choose(e.value(t.args[0]), func() core.Value { return e.value(t.args[1]) }, e.value(t.args[2]))
	case countdown:
		x, steps := e.value(t.args[0]), e.add(op.Const, t.imm, t.typ)
		wraps := e.add(op.Lt, 0, nil, e.add(op.Convert, 0, core.U64, x), e.add(op.Const, t.imm, core.U64))
		again := e.add(op.Add, 0, nil, x, e.add(op.Const, t.args[1].words.Bits+1-t.imm, t.typ))
		return e.add(op.Select, 0, nil, wraps, again, e.add(op.Sub, 0, nil, x, steps))
	case op.Is, op.Unbox:
		return e.inspect(t, t.args[0])
	case trace.Address:
		return e.address(t)
	case trace.Tagged:
		return e.tagged(t)
	case force:
		existing := e.value(t.args[1])
		wanted := e.add(op.And, 0, nil, e.value(t.args[0]), e.add(op.IsNil, 0, nil, existing))
		return e.choose(wanted, func() core.Value {
			e.countAt(Allocation, t, t.typ.Elem().String())
			made, fields := e.add(op.New, 0, t.typ), e.operands(t.args[2:])
			e.add(op.Store, 0, nil, made, e.assemble(t.typ.Elem(), &fields))
			return made
		}, existing)
	case op.Extract:
		e.value(t.args[0])
		return e.results[t.args[0]][t.imm]
	case op.Index, op.Reslice:
		return e.derive(t)
	case op.Field:
		return e.add(op.Field, t.imm, t.typ, e.value(t.args[0]))
	case spells:
		return e.spells(e.value(t.args[0]), t.args[1].words.Text())
	}
	args := e.operands(t.args)
	switch t.op {
	case below:
		return e.add(op.Lt, 0, nil, e.add(op.Convert, 0, core.U64, args[0]), e.add(op.Convert, 0, core.U64, args[1]))
	case step:
		defer e.emptyCaches()
		return e.call(e.Step, core.Host{Name: "step", Params: []*core.Type{t.args[0].typ}, Results: []*core.Type{core.Int}, Keeps: true}, args)[0]
	case slots, entry:
		return e.cached(t, args[0], func() core.Value { return e.search(t, args) })
	case op.CallHost:
		host := e.source.Program.Hosts[t.imm]
		e.countAt(HostCall, t, host.Name)
		e.results[t] = e.call(e.source.Hosts[t.imm], host, args)
		if role := e.source.Roles[int(t.imm)]; role == library.MapStore || role == library.MapDelete {
			e.emptyCachesOf(t.args[0])
		}
		return 0
	case op.Box:
		if !t.concrete.Type.IsPointerShaped() {
			e.countAt(Allocation, t, t.concrete.Name)
		}
		return e.add(op.Box, e.concrete(t.concrete), nil, e.assemble(t.concrete.Type, &args))
	case op.New, op.Alloc, op.Concat:
		e.countAt(Allocation, t, t.typ.String())
	}
	if t.op == op.Alloc && t.args[0] == t.args[1] {
		// Native code takes objects from batches, but must call Go for a slice.
		if n, known := t.args[0].integer(); known && 0 < n && n <= maxVirtualLength && n*t.typ.Elem().Size() <= maxBatchedSlice {
			return e.add(op.View, 0, t.typ, e.add(op.New, 0, core.RefTo(core.ArrayOf(int(n), t.typ.Elem()))))
		}
	}
	return e.add(t.op, t.imm, t.typ, args...)
}

// maxBatchedSlice is the bytes of the largest slice that is allocated as an array.
const maxBatchedSlice = 256

// search calls Go for the address of something in a map.
func (e *emitter) search(t *term, args []core.Value) core.Value {
	if t.op == slots {
		return e.call(trace.SlotsOf, core.Host{Name: "slots", Params: []*core.Type{t.args[0].typ}, Results: []*core.Type{t.typ}}, args)[0]
	}
	e.countAt(HostCall, t, "map search")
	return e.call(trace.ElementOf, core.Host{Name: "element", Params: []*core.Type{t.args[0].typ, core.String, core.I64}, Results: []*core.Type{t.typ}}, args)[0]
}

// inspect computes an Is or an Unbox on x. It does not make a box in order to look into it.
func (e *emitter) inspect(t, x *term) core.Value {
	switch {
	case x.op == either && x.args[1].concrete == t.concrete && t.op == op.Is:
		return e.add(op.Or, 0, nil, e.value(x.args[0]), e.inspect(t, x.args[2]))
	case x.op == either && x.args[1].concrete == t.concrete:
		isReal := e.add(op.Not, 0, nil, e.value(x.args[0]))
		return e.choose(isReal, func() core.Value { return e.inspect(t, x.args[2]) }, e.value(x.args[1].args[t.imm]))
	case t.op == op.Is:
		return e.add(op.Is, e.concrete(t.concrete), nil, e.value(x))
	}
	return e.member(e.add(op.Unbox, e.concrete(t.concrete), nil, e.value(x)), t.concrete.Leaves[t.imm])
}

// derive computes an Index or a Reslice, whose first operand may be a ref to an array, and whose bounds may pass its length.
func (e *emitter) derive(t *term) core.Value {
	args := e.operands(t.args)
	switch {
	case t.op == op.Index && t.imm == 1:
		args[0] = e.add(op.Reslice, 0, nil, args[0], e.integer(0), e.add(op.Cap, 0, nil, args[0]))
	case t.op == op.Index:
	case t.kind() != op.Slice:
		args = args[:3]
	case t.args[0].kind() == op.Ref:
		args[0] = e.add(op.View, 0, t.typ, args[0])
	}
	return e.add(t.op, 0, t.typ, args...)
}

// spells compares a string with a text of the same length, in as few loads as may be. The last may overlap the one before it.
func (e *emitter) spells(x core.Value, text string) core.Value {
	t := core.U8
	for _, wider := range [...]*core.Type{core.U16, core.U32, core.U64} {
		if int(wider.Size()) <= len(text) {
			t = wider
		}
	}
	size := int(t.Size())
	difference := e.add(op.Const, 0, t)
	for next := 0; next < len(text); next += size {
		at := min(next, len(text)-size)
		var want [8]byte
		copy(want[:], text[at:at+size])
		found := e.add(op.LoadLE, 0, t, x, e.integer(at))
		difference = e.add(op.Or, 0, nil, difference, e.add(op.Xor, 0, nil, found, e.add(op.Const, binary.LittleEndian.Uint64(want[:]), t)))
	}
	return e.add(op.Eq, 0, nil, difference, e.add(op.Const, 0, t))
}

// choose gives the value of then if cond holds, and else other.
func (e *emitter) choose(cond core.Value, then func() core.Value, other core.Value) core.Value {
	arm, done, result := e.f.NewBlock(), e.f.NewBlock(), e.f.NewValue(e.f.Types[other])
	e.f.Blocks[done].Params = []core.Value{result}
	e.end(core.Branch, []core.Edge{{To: arm}, {To: done, Args: []core.Value{other}}}, cond)
	e.at = arm
	e.scoped(func() { e.end(core.Jump, []core.Edge{{To: done, Args: []core.Value{then()}}}) })
	e.at = done
	return result
}
