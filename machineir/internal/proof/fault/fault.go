// Package fault defines the error with which the checkers of safety refuse a program.
package fault

import (
	"fmt"

	mir "github.com/residua/residua/machineir"
)

// A Rule is a kind of safety. errors.Is matches an [*Error] with the Rule that was not shown to hold.
type Rule string

func (r Rule) Error() string { return string(r) }

// The rules.
const (
	Bounds   Rule = "an access may leave its region"
	ReadOnly Rule = "a store may reach read-only memory"
	Pointer  Rule = "a pointer or a view may be forged"
	Table    Rule = "a table's index may be out of range"
	Divisor  Rule = "a division may fault"
	Poll     Rule = "the code may not yield"
	Log      Rule = "a pointer store is not logged"
	Root     Rule = "a live pointer is not rooted"
	Stray    Rule = "the collector may see a pointer outside its object"
	Runner   Rule = "the runner's memory is misused"
	Range    Rule = "a parameter may leave the range that the proof supposes"
	Proof    Rule = "the proof is ill-formed"
)

// Error says what was not shown to be safe, and where.
type Error struct {
	Rule   Rule
	Func   string
	Block  mir.BlockID
	Value  mir.Value // NoValue for the end of the block
	Detail string
}

func (e *Error) Error() string {
	where := fmt.Sprintf("%s: b%d", e.Func, e.Block)
	if e.Value != mir.NoValue {
		where += fmt.Sprintf(": v%d", e.Value)
	}
	return fmt.Sprintf("%s: %s: %s", where, e.Rule, e.Detail)
}

// Unwrap returns the rule.
func (e *Error) Unwrap() error { return e.Rule }

// Catch, when deferred, turns a panic with an [*Error] into a result. The checkers unwind from the first fault that they find.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}
