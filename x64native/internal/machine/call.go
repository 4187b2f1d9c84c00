package machine

// The trampoline calls a Go function as compiled Go would. Go assigns each parameter to the next integer
// and float registers if all its parts fit there, and otherwise to the stack; then it does the same for the
// results. A Call says which word of the transfer area goes to or comes from each place. For
//
//	func(ctx context.Context, name string, weights [2]float64) (float64, error)
//
// AX and BX get the context, CX and DI words 0 and 1, and the stack words 2 and 3. Word 0 gets X0, and AX and BX are the error.

import (
	"context"
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/machineir/abi"
)

const intRegisters, floatRegisters = 9, 15

// Most calls are common: they have a few integer registers, for consecutive words, and fewer floats. The
// trampoline then moves so many whatever the call needs, and the transfer area has room for that.
const (
	commonArgs, commonFloatArgs       = 6, 2
	commonResults, commonFloatResults = 4, 1
	commonWords                       = 1 + commonFloatArgs + commonArgs // A function value comes first.
)

// The traits of a Call.
const (
	cancels = 1 << iota // The context is looked at first.
	served              // There is no function to call; the handler serves the stop.
)

// The paths through the trampoline. All but the last look at next to nothing of the Call.
const (
	pathPlain    = iota // a fixed function, whose integers start at the first word, and which takes at most one float and returns none
	pathIndirect        // a method or function value, whose integers start at the second word, without floats
	pathFloat           // a fixed function from at most three floats to one
	pathChecked         // a fixed function of integers, which may take the state first, and returns an error last
	pathGeneral
)

// byHandler is the Call of each stop that the handler serves.
var byHandler = Call{traits: served, path: pathGeneral}

// How a Call finds its function.
const (
	viaFunction = iota // it is fixed
	viaValue           // it is the first operand
	viaMethod          // it is in the method table that is the first operand
)

// What a Call passes before the operands.
const (
	passNothing = iota
	passContext
	passState
)

// A Call describes how an exit calls Go.
type Call struct {
	// The assembler reads these.
	function unsafe.Pointer
	method   uintptr // the offset of its address in a method table
	pruned   uintptr // the address that stands for a method that the linker has left out
	// These offsets in the context are for pathChecked, which loads the registers from consecutive words.
	firstArgument, errorAt int64
	traits, path           uint8
	via, pass              uint8
	fails                  bool // whether an error follows the results
	args, results          placement
}

// A placement has the offset in the context of each word that is in a register or on the stack.
type placement struct {
	rare               bool // whether the trampoline has to follow the tables
	numInts, numFloats uint8
	ints               [intRegisters]int32
	floats             [floatRegisters]int32
	stack              []move
}

func (p *placement) isCommon(ints, floats uint8) bool {
	for i := range int32(p.numInts) {
		if p.ints[i] != p.ints[0]+8*i {
			return false
		}
	}
	return p.numInts <= ints && p.numFloats <= floats && len(p.stack) == 0
}

// hasWords reports whether there are only integer registers, at most limit, and
// all but some at the start and at the end are the first words of the transfer area.
func (p *placement) hasWords(before, after, limit int) bool {
	n := int(p.numInts)
	if n > limit || n < before+after || p.numFloats > 0 || len(p.stack) > 0 {
		return false
	}
	for i, offset := range p.ints[before : n-after] {
		if int64(offset) != abi.Word(i) {
			return false
		}
	}
	return true
}

// startsAt reports whether the integers, if there are any, start at a word of the transfer area.
func (p *placement) startsAt(word int) bool {
	return p.numInts == 0 || p.ints[0] == int32(abi.Word(word))
}

// A move is of eight bytes. Those of a narrower value run into what follows it, so they are made in order.
type move struct{ context, stack int32 }

// A Signature is the types of a function as the program has them.
type Signature struct{ Params, Results []*core.Type }

// Function returns the call of a Go function, whose types must have the layouts of the program's. It may also take a context or a
// *State first, which it must not keep, and return an error last, which ends the run. The Call is nil if it cannot be made directly.
func Function(function any, s Signature) *Call {
	c := newCall(viaFunction, reflect.TypeOf(function), s, nil)
	if c != nil {
		c.function = (*[2]unsafe.Pointer)(unsafe.Pointer(&function))[1] // An interface holds a function's closure as it is.
	}
	return c
}

// Service is Function for one of the runner's own, whose Go types say what its words are.
func Service(function any) *Call {
	t := reflect.TypeOf(function)
	params, results := t.NumIn(), t.NumOut()
	if params > 0 && t.In(0) == reflect.TypeFor[*State]() {
		params--
	}
	if results > 0 && t.Out(results-1) == reflect.TypeFor[error]() {
		results--
	}
	return Function(function, Signature{make([]*core.Type, params), make([]*core.Type, results)})
}

// Value returns the call of the first operand, a function of type t.
func Value(t reflect.Type, s Signature) *Call { return newCall(viaValue, t, s, nil) }

// Method returns the call of a method of the first operand, an interface of type t.
func Method(t reflect.Type, name string, s Signature) *Call {
	m, ok := t.MethodByName(name)
	if !ok {
		return nil
	}
	c := newCall(viaMethod, m.Type, s, []part{{context: int32(abi.Word(1))}})
	if c != nil {
		c.method, c.pruned = firstMethod+8*uintptr(m.Index), prunedMethod()
	}
	return c
}

// Cancel makes the run end, instead of calling, if its context has.
func (c *Call) Cancel() { c.traits |= cancels }

// backgroundWord returns the first word of a context that never ends.
func backgroundWord() uintptr {
	ctx := context.Background()
	return *(*uintptr)(unsafe.Pointer(&ctx))
}

func newCall(via uint8, t reflect.Type, s Signature, receiver []part) *Call {
	if !KnowsRuntime || t.Kind() != reflect.Func {
		return nil
	}
	c := &Call{via: via}
	a := assigner{placement: &c.args}
	a.inRegisters(receiver)
	if via != viaFunction {
		a.word, s.Params = s.Params[0].NumWords(), s.Params[1:]
	}
	extra := t.NumIn() - len(s.Params)
	switch {
	case extra == 1 && t.In(0) == reflect.TypeFor[context.Context]():
		c.pass = passContext
		a.assign(t.In(0), extraParts)
	case extra == 1 && t.In(0) == reflect.TypeFor[*State]():
		c.pass = passState
		a.assign(t.In(0), extraParts[:1])
	case extra != 0:
		return nil
	}
	for i, param := range s.Params {
		a.value(t.In(extra+i), param)
	}
	a.placement, a.word, a.offset, a.results = &c.results, 0, roundUp(a.offset, 8), true
	c.fails = t.NumOut() == len(s.Results)+1 && t.Out(len(s.Results)) == reflect.TypeFor[error]()
	if !c.fails && t.NumOut() != len(s.Results) {
		return nil
	}
	for i, result := range s.Results {
		a.value(t.Out(i), result)
	}
	if c.fails {
		a.assign(t.Out(len(s.Results)), extraParts)
	}
	if a.mismatch || roundUp(a.offset, 8)+a.spill+8 > outgoingBytes {
		return nil
	}
	c.args.rare = !c.args.isCommon(commonArgs, commonFloatArgs) || c.pass != passNothing
	c.results.rare = !c.results.isCommon(commonResults, commonFloatResults) || !c.results.startsAt(0) || c.fails
	c.path = c.choosePath()
	c.firstArgument, c.errorAt = abi.Word(0), abi.Word(int(c.results.numInts)-len(extraParts))
	if c.pass == passState {
		c.firstArgument = abi.Word(-1) // The state takes the place of that word.
	}
	for i := c.results.numInts; i < intRegisters; i++ {
		c.results.ints[i] = ctxUnused
	}
	for i := c.results.numFloats; i < floatRegisters; i++ {
		c.results.floats[i] = ctxUnused
	}
	return c
}

func (c *Call) choosePath() uint8 {
	in, out := &c.args, &c.results
	switch {
	case c.via == viaFunction && in.isCommon(0, 3) && out.isCommon(0, 1) && out.numFloats == 1:
		return pathFloat
	case c.via == viaFunction && c.fails && c.pass != passContext:
		first := 0
		if c.pass == passState {
			first = 1
		}
		if in.hasWords(first, 0, commonArgs) && out.hasWords(0, len(extraParts), commonResults) {
			return pathChecked
		}
	case in.rare || out.rare:
	case c.via != viaFunction:
		if in.startsAt(1) && in.numFloats+out.numFloats == 0 {
			return pathIndirect
		}
	case in.startsAt(0) && in.numFloats <= 1 && out.numFloats == 0:
		return pathPlain
	}
	return pathGeneral
}

// firstMethod is the offset in a method table of its first address, which follows two types and a hash.
const firstMethod = 24

// An uncalled has a method that nothing calls.
type uncalled struct{}

func (*uncalled) neverCalled() {}

// newUncalled is not inlined, or the compiler would read the table, and so use the method.
//
//go:noinline
func newUncalled() interface{ neverCalled() } { return new(uncalled) }

// prunedMethod returns what a method table holds for an unexported method that no Go code calls. To call it is fatal.
func prunedMethod() uintptr {
	x := newUncalled()
	return *(*uintptr)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&x)), firstMethod))
}

// cancelled is what the trampoline asks before a call that cancels.
func cancelled(s *State) bool {
	before := s.setExclusive(true) // The operands are still in the transfer area.
	s.err = s.Context.Err()
	s.setExclusive(before)
	return s.err != nil
}

// failed is what the trampoline calls when a function has returned an error.
func failed(e *Entry, s *State, ctx unsafe.Pointer, exit int, err error) {
	s.err = e.handler.Fail(Stop{s, e, ctx}, exit, err)
}
