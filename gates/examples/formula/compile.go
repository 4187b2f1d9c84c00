package formula

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// A formula becomes two loops without branches. The first computes every row,
// null or not, and the second computes the bitmap, 64 rows at a time.

// columnType is Column, in Core.
var columnType = core.RecordOf("Column",
	core.Field{Name: "Values", Type: core.SliceOf(core.F64)},
	core.Field{Name: "Valid", Type: core.SliceOf(core.U64)},
)

var operators = map[token.Token]op.Op{token.ADD: op.Add, token.SUB: op.Sub, token.MUL: op.Mul, token.QUO: op.Div}

// A term builds the code of one subexpression, inside the loops.
type term struct {
	value func(row build.Value) build.Value
	valid func(word build.Value) build.Value
}

type compiler struct {
	f           *build.Func
	files       *token.FileSet
	names       []string
	table       build.Value
	rows, words build.Value
}

func translate(files *token.FileSet, tree ast.Expr, names []string) (*core.Program, error) {
	b := build.New()
	f := b.Func("Eval")
	out := f.Param("out", columnType)
	c := compiler{f: f, files: files, names: names, table: f.Param("table", core.SliceOf(columnType))}
	c.rows = f.Len(f.ExtractNamed(out, "Values"))
	c.words = f.Shr(f.Add(c.rows, f.Int(63)), f.Int(6))
	values, valid := c.open(out, "the result")

	result := c.term(tree)
	f.Range(c.rows, func(row build.Value) { f.StoreAt(values, row, result.value(row)) })
	f.Range(c.words, func(word build.Value) { f.StoreAt(valid, word, result.valid(word)) })
	return b.Program()
}

// open checks a column's length, ahead of the loops, and returns its two slices.
func (c *compiler) open(column build.Value, name string) (values, valid build.Value) {
	f := c.f
	values, valid = f.ExtractNamed(column, "Values"), f.ExtractNamed(column, "Valid")
	f.If(f.Or(f.Lt(f.Len(values), c.rows), f.Lt(f.Len(valid), c.words)), func() {
		f.Panic("%s has fewer than %d rows", f.String(name), c.rows)
	})
	return values, valid
}

// term builds what a subexpression needs ahead of the loops.
func (c *compiler) term(e ast.Expr) term {
	f, p := c.f, c.files.Position(e.Pos())
	f.At(core.Position{File: p.Filename, Line: p.Line, Col: p.Column})
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.term(e.X)
	case *ast.Ident:
		return c.column(e.Name)
	case *ast.BasicLit:
		if x, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return c.number(x)
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return c.unary(op.Neg, c.term(e.X))
		}
	case *ast.BinaryExpr:
		if o, ok := operators[e.Op]; ok {
			return c.binary(o, c.term(e.X), c.term(e.Y))
		}
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && name.Name == "sqrt" && len(e.Args) == 1 {
			return c.unary(op.Sqrt, c.term(e.Args[0]))
		} else if ok && name.Name == "coalesce" && len(e.Args) == 2 {
			return c.coalesce(c.term(e.Args[0]), c.term(e.Args[1]))
		}
	}
	f.Errorf("expected a column, a number, + - * /, sqrt(x) or coalesce(x, y)")
	return c.number(0)
}

func (c *compiler) column(name string) term {
	f, i := c.f, slices.Index(c.names, name)
	if i < 0 {
		f.Errorf("there is no column %s", name)
	}
	values, valid := c.open(f.LoadAt(c.table, f.Int(int64(i))), name)
	return term{
		func(row build.Value) build.Value { return f.LoadAt(values, row) },
		func(word build.Value) build.Value { return f.LoadAt(valid, word) },
	}
}

func (c *compiler) number(x float64) term {
	return term{
		func(build.Value) build.Value { return c.f.Float(x) },
		func(build.Value) build.Value { return c.f.Const(core.U64, ^uint64(0)) },
	}
}

func (c *compiler) unary(o op.Op, x term) term {
	return term{func(row build.Value) build.Value { return c.f.Op(o, x.value(row)) }, x.valid}
}

func (c *compiler) binary(o op.Op, x, y term) term {
	return term{
		func(row build.Value) build.Value { return c.f.Op(o, x.value(row), y.value(row)) },
		func(word build.Value) build.Value { return c.f.And(x.valid(word), y.valid(word)) },
	}
}

func (c *compiler) coalesce(x, y term) term {
	f := c.f
	return term{
		func(row build.Value) build.Value {
			bit := f.And(f.Shr(x.valid(f.Shr(row, f.Int(6))), row), f.Const(core.U64, 1)) // Shr takes its count modulo 64.
			return f.Select(f.Truth(bit), x.value(row), y.value(row))
		},
		func(word build.Value) build.Value { return f.Or(x.valid(word), y.valid(word)) },
	}
}
