package rule

import (
	"go/ast"
	"go/token"
	"strconv"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// A compiler turns a syntax tree into Core. It never looks at errors: the builder keeps the first.
type compiler struct {
	b        *build.Builder
	f        *build.Func
	files    *token.FileSet
	fields   map[string]build.Value
	contains *build.Func // built when a rule first needs it
}

var operators = map[token.Token]op.Op{
	token.ADD: op.AddChecked, token.SUB: op.SubChecked, token.MUL: op.MulChecked, token.QUO: op.DivChecked, token.REM: op.Rem,
	token.EQL: op.Eq, token.NEQ: op.Ne, token.LSS: op.Lt, token.LEQ: op.Le, token.GTR: op.Gt, token.GEQ: op.Ge,
}

// at returns the builder, set to a place in the rule.
func (c *compiler) at(pos token.Pos) *build.Func {
	p := c.files.Position(pos)
	c.f.At(core.Position{File: p.Filename, Line: p.Line, Col: p.Column})
	return c.f
}

func (c *compiler) typed(e ast.Expr, want *core.Type) build.Value {
	v := c.expr(e)
	if !v.Type().Equal(want) {
		return c.at(e.Pos()).Errorf("expected %v, found %v", want, v.Type())
	}
	return v
}

func (c *compiler) expr(e ast.Expr) build.Value {
	f := c.at(e.Pos())
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.expr(e.X)
	case *ast.Ident:
		if v, ok := c.fields[e.Name]; ok {
			return v
		} else if e.Name == "true" || e.Name == "false" {
			return f.Bool(e.Name == "true")
		}
		return f.Errorf("there is no field %s", e.Name)
	case *ast.BasicLit:
		if s, err := strconv.Unquote(e.Value); err == nil {
			return f.String(s)
		} else if n, err := strconv.ParseInt(e.Value, 0, 64); err == nil {
			return f.Int(n)
		}
		return f.Errorf("%s is not a string or a 64-bit integer", e.Value)
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return f.Not(c.typed(e.X, core.Bool))
		} else if e.Op == token.SUB {
			x := c.typed(e.X, core.Int)
			return c.at(e.OpPos).SubChecked(f.Int(0), x)
		}
	case *ast.BinaryExpr:
		return c.binary(e)
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok {
			return c.call(name, e.Args)
		}
	}
	return f.Errorf("rules have no such expression")
}

func (c *compiler) binary(e *ast.BinaryExpr) build.Value {
	right := func() build.Value { return c.typed(e.Y, core.Bool) }
	switch o, ok := operators[e.Op]; {
	case e.Op == token.LAND:
		return c.f.AndThen(c.typed(e.X, core.Bool), right)
	case e.Op == token.LOR:
		return c.f.OrElse(c.typed(e.X, core.Bool), right)
	case ok:
		x := c.expr(e.X)
		return c.apply(e.OpPos, o, x, c.typed(e.Y, x.Type()))
	}
	return c.at(e.OpPos).Errorf("rules have no operator %v", e.Op)
}

func (c *compiler) apply(pos token.Pos, o op.Op, x, y build.Value) build.Value {
	switch f := c.at(pos); {
	case x.Type() != core.String || o.Info().Form != op.Comparison:
		return f.Op(o, x, y)
	case o == op.Eq:
		return f.Equal(x, y)
	case o == op.Ne:
		return f.Not(f.Equal(x, y))
	default:
		return f.Op(o, f.Compare(x, y), f.Int(0))
	}
}

func (c *compiler) call(name *ast.Ident, args []ast.Expr) build.Value {
	f := c.f
	text := func(i int) build.Value { return c.typed(args[i], core.String) }
	switch {
	case name.Name == "len" && len(args) == 1:
		return f.Len(text(0))
	case name.Name == "hasPrefix" && len(args) == 2:
		return occursAt(f, text(0), text(1), f.Int(0))
	case name.Name == "hasSuffix" && len(args) == 2:
		s, suffix := text(0), text(1)
		return occursAt(f, s, suffix, f.Max(f.Sub(f.Len(s), f.Len(suffix)), f.Int(0)))
	case name.Name == "contains" && len(args) == 2:
		if c.contains == nil {
			c.contains = buildContains(c.b)
		}
		return f.Call(c.contains, text(0), text(1))[0]
	case name.Name == "oneOf" && len(args) >= 2:
		x, found := c.expr(args[0]), f.Bool(false)
		for _, choice := range args[1:] {
			found = f.OrElse(found, func() build.Value { return c.apply(choice.Pos(), op.Eq, x, c.typed(choice, x.Type())) })
		}
		return found
	}
	return f.Errorf("there is no function %s of %d arguments", name.Name, len(args))
}

// occursAt builds the test of whether part occurs in s at the given offset.
func occursAt(f *build.Func, s, part, start build.Value) build.Value {
	end := f.Add(start, f.Len(part))
	return f.AndThen(f.Le(end, f.Len(s)), func() build.Value { return f.Equal(f.Reslice(s, start, end), part) })
}

func buildContains(b *build.Builder) *build.Func {
	f := b.Func("contains", core.Bool)
	s, part := f.Param("s", core.String), f.Param("part", core.String)
	f.Range(f.Add(f.Sub(f.Len(s), f.Len(part)), f.Int(1)), func(start build.Value) {
		f.If(occursAt(f, s, part, start), func() { f.Return(f.Bool(true)) })
	})
	f.Return(f.Bool(false))
	return f
}
