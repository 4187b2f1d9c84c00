// Package formula is an example of a compiler on Residua's builder: arithmetic
// over whole columns with nulls, as in a query engine, such as
//
//	price*quantity - coalesce(discount, 0)
//
// A result is null where an operand is; coalesce gives its first operand that is not.
package formula

import (
	"context"
	"go/parser"
	"go/token"

	"github.com/residua/residua/x64native/jit"
)

// Column is a column of numbers. Row i is null unless bit i%64 of Valid[i/64] is set.
type Column struct {
	Values []float64
	Valid  []uint64
}

// NewColumn returns a column of n nulls.
func NewColumn(n int) Column { return Column{make([]float64, n), make([]uint64, (n+63)/64)} }

// Set sets a row to a number.
func (c Column) Set(row int, x float64) {
	c.Values[row] = x
	c.Valid[row/64] |= 1 << (row % 64)
}

// Get returns a row's number, unless it is null.
func (c Column) Get(row int) (x float64, ok bool) {
	return c.Values[row], c.Valid[row/64]>>(row%64)&1 != 0
}

// Formula is a compiled formula. It is safe for concurrent use.
type Formula struct {
	unit *jit.Unit
	eval *jit.Func[arguments, struct{}]
}

type arguments struct {
	Out   Column
	Table []Column
}

// Compile compiles a formula over a table whose columns have the given names.
func Compile(source string, columns []string, options ...jit.Option) (*Formula, error) {
	files := token.NewFileSet()
	tree, err := parser.ParseExprFrom(files, "formula", source, 0)
	if err != nil {
		return nil, err
	}
	prog, err := translate(files, tree, columns)
	if err != nil {
		return nil, err
	}
	unit, err := jit.Compile(prog, "Eval", options...)
	if err != nil {
		return nil, err
	}
	eval, err := jit.Bind[arguments, struct{}](unit)
	if err != nil {
		unit.Close()
		return nil, err
	}
	return &Formula{unit, eval}, nil
}

// Eval fills out from the columns of a table. One that is missing or too short gives a *core.Trap, and nothing is written.
func (f *Formula) Eval(ctx context.Context, out Column, table []Column) error {
	_, err := f.eval.Call(ctx, arguments{out, table})
	return err
}

// Close frees the formula's code.
func (f *Formula) Close() error { return f.unit.Close() }
