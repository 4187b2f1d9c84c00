package jit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/marshal"
)

// Frame holds the arguments and results of calls whose signature is known only at
// run time. An argument stays until it is set again, and a setter's refusal is
// the error of the next call. A frame serves one call at a time; once each
// argument has been set, nothing that it does allocates.
type Frame struct {
	unit            *Unit
	params, results []frameValue
	args, out       []uint64
	state           machine.State
	fuel            int64
	unready         int   // the parameters that have an error
	err             error // of a setter that named no parameter
	late, views     bool  // whether an argument is read only at the call, and whether a result has views
	returned        bool
}

type frameValue struct {
	typ   *core.Type
	kind  op.Kind
	words []uint64
	err   error
	text  string // keeps what SetString was given
	// What Set or Get last used. For Set, cell points to a copy of the value.
	cell any
	at   unsafe.Pointer // the cell, if it is to be read at the call
	plan *marshal.Plan
}

var (
	errUnset     = errors.New("it has not been set")
	errNoResults = errors.New("the frame's last call did not return")
)

// NewFrame returns a frame with no argument set.
func (u *Unit) NewFrame() *Frame {
	f := &Frame{unit: u, fuel: u.fuel, args: make([]uint64, u.params.words), out: make([]uint64, u.resultRoom())}
	f.params, f.results = frameValues(&u.params, f.args), frameValues(&u.results, f.out)
	for i := range f.params {
		if len(f.params[i].words) > 0 {
			f.settle(&f.params[i], errUnset)
		}
	}
	for _, r := range f.results {
		f.views = f.views || r.typ.HasPointers()
	}
	return f
}

func frameValues(l *list, words []uint64) []frameValue {
	values := make([]frameValue, len(l.values))
	for i, v := range l.values {
		values[i], words = frameValue{typ: v.Type, kind: v.Type.Kind(), words: words[:v.Type.NumWords()]}, words[v.Type.NumWords():]
	}
	return values
}

// settle notes how the setting of a parameter went.
func (f *Frame) settle(p *frameValue, err error) {
	if p.err != nil {
		f.unready--
	}
	if err != nil {
		f.unready++
	}
	p.err, p.at = err, nil
}

// param returns parameter i, or nil.
func (f *Frame) param(i int) *frameValue {
	if uint(i) < uint(len(f.params)) {
		return &f.params[i]
	}
	f.err = f.unit.params.miscount("index %d was set", i)
	return nil
}

// SetInt sets numeric parameter i, which must hold the value exactly.
func (f *Frame) SetInt(i int, value int64) { f.setScalar(i, op.I64, uint64(value)) }

// SetUint sets numeric parameter i, which must hold the value exactly.
func (f *Frame) SetUint(i int, value uint64) { f.setScalar(i, op.U64, value) }

// SetFloat sets numeric parameter i, which must hold the value exactly.
func (f *Frame) SetFloat(i int, value float64) { f.setScalar(i, op.F64, math.Float64bits(value)) }

// SetBool sets parameter i.
func (f *Frame) SetBool(i int, value bool) {
	var bits uint64
	if value {
		bits = 1
	}
	f.setScalar(i, op.Bool, bits)
}

func (f *Frame) setScalar(i int, k op.Kind, bits uint64) {
	if uint(i) < uint(len(f.params)) && f.params[i].kind == k && f.unready == 0 && !f.late {
		f.params[i].words[0] = bits
	} else if p := f.param(i); p != nil {
		bits, err := convertScalar(core.Scalar(k), p.typ, bits)
		f.settle(p, err)
		if err == nil {
			p.words[0] = bits
		}
	}
}

func convertScalar(from, to *core.Type, bits uint64) (uint64, error) {
	if from.Kind().IsScalar() && to.Kind().IsScalar() {
		if bits, exact := marshal.Convert(from.Kind(), to.Kind(), bits); exact {
			return bits, nil
		}
	}
	return 0, fmt.Errorf("cannot use this %v as %v", from, to)
}

// SetString sets parameter i.
func (f *Frame) SetString(i int, value string) {
	if uint(i) >= uint(len(f.params)) || f.params[i].kind != op.String || f.unready != 0 || f.late {
		Set(f, i, value)
		return
	}
	p := &f.params[i]
	p.text, p.words[0], p.words[1] = value, uint64(uintptr(unsafe.Pointer(unsafe.StringData(value)))), uint64(len(value))
}

// Set sets parameter i of a frame to a value of any type that [Bind] would accept for it.
func Set[T any](f *Frame, i int, value T) {
	p := f.param(i)
	if p == nil {
		return
	}
	cell, err := cellFor[T](f, p)
	f.settle(p, err)
	if err != nil {
		return
	}
	*cell = value
	if p.plan.Plain() {
		p.plan.ReadPlain(unsafe.Pointer(cell), p.words)
	} else {
		p.at, f.late = unsafe.Pointer(cell), true
	}
}

// cellFor makes v's plan and cell those of type T.
func cellFor[T any](f *Frame, v *frameValue) (*T, error) {
	if cell, ok := v.cell.(*T); ok {
		return cell, nil
	}
	plan, bad := f.unit.realm.Match(marshal.Part{Core: v.typ, Go: reflect.TypeFor[T]()})
	if bad != nil {
		return nil, bad
	}
	cell := new(T)
	v.cell, v.plan = cell, plan
	return cell, nil
}

// SetFuel sets the limit of this frame's calls, in a unit that was compiled with [Fuel].
func (f *Frame) SetFuel(limit int64) {
	if !f.unit.metered || limit < 0 {
		f.err = fmt.Errorf("%w: SetFuel needs a unit that was compiled with Fuel, and a limit that is not negative", ErrOption)
		return
	}
	f.fuel = limit
}

// Fuel returns the fuel that the last call left unused.
func (f *Frame) Fuel() int64 { return max(f.state.Fuel, 0) }

// Call runs the entry. Its errors are those of [Unit.Call].
func (f *Frame) Call(ctx context.Context) error {
	s := &f.state
	s.Scope.Close()
	*s, f.returned = machine.State{Context: ctx, Fuel: f.fuel}, false
	if f.unready > 0 || f.late || f.err != nil {
		if err := f.prepare(); err != nil {
			return err
		}
	}
	if err := f.unit.run(s, f.args, f.out); err != nil {
		return err
	}
	for i := 0; f.views && i < len(f.results); i++ {
		s.Scope.Hold(f.results[i].typ, f.results[i].words)
	}
	f.returned = true
	return nil
}

func (f *Frame) prepare() (err error) {
	err, f.err = f.err, nil
	if err != nil {
		return err
	}
	for i := range f.params {
		p := &f.params[i]
		err = p.err
		if p.at != nil {
			err = p.plan.Read(&f.state.Scope, p.at, p.words)
		}
		if err != nil {
			return f.unit.params.refuse(i, err)
		}
	}
	return nil
}

// result returns result i of the last call.
func (f *Frame) result(i int) (*frameValue, error) {
	switch {
	case uint(i) >= uint(len(f.results)):
		return nil, f.unit.results.miscount("index %d was asked for", i)
	case !f.returned:
		return nil, f.unit.results.refuse(i, errNoResults)
	}
	return &f.results[i], nil
}

func (f *Frame) scalar(i int, k op.Kind) (uint64, error) {
	if uint(i) < uint(len(f.results)) && f.results[i].kind == k && f.returned {
		return f.results[i].words[0], nil
	}
	r, err := f.result(i)
	if err != nil {
		return 0, err
	}
	var bits uint64
	if r.kind.IsScalar() {
		bits = r.words[0]
	}
	bits, err = convertScalar(r.typ, core.Scalar(k), bits)
	if err != nil {
		return 0, f.unit.results.refuse(i, err)
	}
	return bits, nil
}

// Int returns numeric result i of the last call, if an int64 holds it exactly.
func (f *Frame) Int(i int) (int64, error) {
	bits, err := f.scalar(i, op.I64)
	return int64(bits), err
}

// Uint returns numeric result i of the last call, if a uint64 holds it exactly.
func (f *Frame) Uint(i int) (uint64, error) { return f.scalar(i, op.U64) }

// Float returns numeric result i of the last call, if a float64 holds it exactly.
func (f *Frame) Float(i int) (float64, error) {
	bits, err := f.scalar(i, op.F64)
	return math.Float64frombits(bits), err
}

// Bool returns result i of the last call.
func (f *Frame) Bool(i int) (bool, error) {
	bits, err := f.scalar(i, op.Bool)
	return bits != 0, err
}

// Get returns result i of a frame's last call, as any type that [Bind] would accept for it.
func Get[T any](f *Frame, i int) (value T, err error) {
	r, err := f.result(i)
	if err != nil {
		return value, err
	}
	_, err = cellFor[T](f, r)
	if err == nil {
		err = r.plan.Write(&f.state.Scope, unsafe.Pointer(&value), r.words)
	}
	if err != nil {
		err = f.unit.results.refuse(i, err)
	}
	return value, err
}
