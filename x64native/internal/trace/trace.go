// Package trace records what the iterations of a VM's keyed loop do.
//
// An iteration is a call of the loop's step function. Before Go carries it out, a dry run follows
// the function's Core on the live state, inlining every call and writing nothing. Whatever depends
// only on the keys and on promised constants is folded. The rest is a trace: a list of operations on
// single values, cut into segments by the decisions that the run took. For
//
//	case add: v.sp--; v.stack[v.sp-1] = v.stack[v.sp-1].Add(v.stack[v.sp])
//
// the fetch and the switch are gone, and a decision on the type of the left operand leads to the
// body of that type's Add. The traces of one guest position share their common start, as a tree.
//
// An iteration that does something which cannot be undone, such as calling arbitrary Go code,
// ends its trace with Delegate: compiled code leaves all of that iteration to Go. So every other
// iteration can be abandoned at any point before its end, and run again in Go.
package trace

import (
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A Ref names the value of an operation by its place on the path from the tree's root.
type Ref int32

// A trace has Core's operations on leaves, with these differences: Load and Store take a ref, Reslice has every
// operand that its type allows, Box takes leaves, Unbox gives leaf Imm, and Extract gives leaf Imm of
// the results of a CallHost. Checks are implied, as in Core. It also has operations of its own.
const (
	State   = op.Op(op.Count) + iota // the ref to the loop's variables
	Assume                           // x: is known to be Value, since it is a key
	Promise                          // x: has been promised to be Value, which is to be checked
	Address                          // x: an opaque pointer as a number
	Tagged                           // x: a number as an opaque pointer, which is outside Go's heap

	NumOps
)

// An Op is an operation of a trace.
type Op struct {
	Op op.Op
	// Stable marks the Load of a loop variable that the loop never assigns, and Variable an access to a whole package-level variable.
	Stable, Variable bool
	ran              bool
	second           op.Kind // of the second operand
	Pos              core.Pos

	Type     *core.Type // of the result, or nil
	first    *core.Type // of the first operand
	Args     []Ref
	Imm      uint64
	Value    Words     // of Const, Assume, Promise and Load
	Concrete *Concrete // of Box, Is and Unbox
	// Name is what was promised, for a Promise and for the Load of a promised field.
	Name string

	Samples *Samples // of Load, AtomicLoad and Store
	// Seen is the one type that the operand of Is has held so far, if that is known.
	Seen *Concrete
	// Steady counts the runs of a Load or Len for as long as all of them have given Value, which is a number or a string,
	// those of a map's host for as long as its key has a Place, and those of Grow until one moves its slice.
	Steady int
}

// An Outcome is how a segment ends.
type Outcome uint8

// The outcomes.
const (
	ByValue  Outcome = iota // it goes on in the case that has the value of Subject
	ByType                  // it goes on in the case that has the type of Subject
	Continue                // the iteration is over, and the keys are Key
	Leave                   // the loop is over, and the step function returns Code
	Delegate                // Go must carry out the whole iteration
)

// A Segment is a run of operations and its outcome.
type Segment struct {
	Ops     []Op
	Outcome Outcome
	Pos     core.Pos
	Count   int // of the dry runs that came here
	// Delegated and Traced divide those by how they ended, as of the last call of Rank.
	Delegated, Traced int

	// For a case of its parent: the value, or the type. A nil type stands for a nil interface.
	Value    Words
	Concrete *Concrete

	Subject Ref
	Cases   []*Segment
	// Otherwise, if it is not nil, delegates the cases that cannot be traced, or that the tree has no room for.
	Otherwise *Segment
	full      bool // whether the decision gets no more cases
	isOther   bool // whether this is an Otherwise
	ofKey     bool // whether Subject is a key
	ofClosure bool // whether it is a function value that has captured something

	Inlined int    // of an end: the iterations of nested runs that its trace holds
	Key     Key    // of Continue
	Next    *Node  // of Continue
	Code    int    // of Leave
	Reason  string // of Delegate: what the dry run could not do
}

// The most keys of each sort that a loop may have.
const (
	MaxViews    = 3
	MaxIntegers = 4
)

// A Key holds the values of a loop's keys, each sort in order: a guest position.
type Key struct {
	Code     Code
	Integers [MaxIntegers]int64
}

// Code identifies a guest function by the keys that are slices, strings or pointers.
type Code [MaxViews]View

// A View is the identity of a slice, string or pointer. The length of a pointer is 0.
type View struct {
	Data unsafe.Pointer
	Len  int
}
