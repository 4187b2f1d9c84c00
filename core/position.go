package core

import (
	"fmt"
	"strings"

	"github.com/residua/residua/core/op"
)

// Pos names an entry of Program.Positions. The zero Pos is no position.
type Pos int32

// Position is a place in the user's source.
type Position struct {
	File string
	Line int
	Col  int    // from 1, or 0 if unknown
	Func string // the function that the place is in
	// Keys, if the specializer was asked for them, names the iterations of the function's
	// keyed loops that this copy of the place belongs to, as in "pc=3".
	Keys string
	// Caller is the call that this place was inlined into, if any. It is an
	// earlier entry of the same table.
	Caller Pos
}

// String formats the position as file:line:col, leaving out what is unknown.
func (p Position) String() string {
	switch {
	case p.Line == 0 && p.File == "":
		return "-"
	case p.Line == 0:
		return p.File
	case p.Col == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
}

// Positions is a table of places. Pos n is entry n-1.
type Positions []Position

// Add appends a place.
func (t *Positions) Add(p Position) Pos {
	*t = push(*t, p)
	return Pos(len(*t))
}

// At returns the place that pos names, or the zero Position.
func (t Positions) At(pos Pos) Position {
	if pos <= 0 || int(pos) > len(t) {
		return Position{}
	}
	return t[pos-1]
}

// Inlined adds the position that pos has once its function is inlined at call.
func (t *Positions) Inlined(pos, call Pos) Pos {
	if pos == 0 {
		return call
	}
	p := t.At(pos)
	p.Caller = t.Inlined(p.Caller, call)
	return t.Add(p)
}

// AppendChain appends pos and the calls that it was inlined into, innermost first.
func (t Positions) AppendChain(stack []Position, pos Pos) []Position {
	for pos != 0 {
		p := t.At(pos)
		pos, p.Caller = p.Caller, 0
		stack = append(stack, p)
	}
	return stack
}

// MaxTrapStack is the most positions that a trap's stack holds.
const MaxTrapStack = 64

// Trap is the error of a program that could not go on. Every write before it
// has happened, and none after it. errors.Is matches it with its Code.
type Trap struct {
	Code    op.Fault
	Message string // the program's own words, if it gave any
	Pos     Position
	Stack   []Position // Pos, then the calls that led there, innermost first
	// Bounds has the numbers of a bounds check that failed, if the code was compiled to report them.
	Bounds *BoundsError
}

func (t *Trap) Error() string {
	var b strings.Builder
	if t.Pos.File != "" || t.Pos.Line != 0 {
		b.WriteString(t.Pos.String() + ": ")
	} else if t.Pos.Func != "" {
		b.WriteString("in " + t.Pos.Func + ": ")
	}
	b.WriteString(t.Code.Error())
	if t.Message != "" {
		b.WriteString(": " + t.Message)
	}
	return b.String()
}

// Unwrap returns the trap's code.
func (t *Trap) Unwrap() error { return t.Code }
