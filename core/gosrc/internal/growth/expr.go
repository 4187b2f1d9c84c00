package growth

import (
	"cmp"
	"go/ast"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	pieceSize  = 16  // what go/constant needs for each piece of a string that it joins
	intDigits  = 155 // in the largest integer constant
	smallTerms = 256 // in a type whose uses are not worth counting
)

// expr estimates an expression, which may be nil, and charges for it.
func (e *estimator) expr(x ast.Expr) estimate {
	if x == nil {
		return estimate{}
	}
	if e.repeating {
		e.repeated++
		require(e.repeated <= maxRepeated, x, "terms that declarations repeat implicitly", maxRepeated)
	}
	const levels = "levels of declarations that depend on one another"
	e.depth++
	require(e.depth <= maxHeight, x, levels, maxHeight)
	result := e.form(x)
	e.depth--
	result.height++
	require(result.height <= maxHeight, x, levels, maxHeight)
	require(result.exponent <= maxExponent, x, "in the exponent of a constant", maxExponent)
	if n := result.spelling.total(); n > smallTerms {
		require(n <= maxSpelling, x, "terms in a type", maxSpelling)
		e.chargeTypes(x, n)
	}
	return result
}

func (e *estimator) list(list []ast.Expr) []estimate {
	estimates := make([]estimate, len(list))
	for i, x := range list {
		estimates[i] = e.expr(x)
	}
	return estimates
}

func (e *estimator) form(x ast.Expr) estimate {
	switch x := x.(type) {
	case *ast.Ident:
		return e.name(x)
	case *ast.BasicLit:
		return literal(x)
	case *ast.ParenExpr:
		return e.expr(x.X)
	case *ast.UnaryExpr:
		return e.expr(x.X)
	case *ast.BinaryExpr:
		return binary(x.Op, e.expr(x.X), e.expr(x.Y))
	case *ast.KeyValueExpr:
		return either(e.expr(x.Key), e.expr(x.Value))
	case *ast.SelectorExpr:
		result := variable(e.expr(x.X))
		result.spelling = terms{}.plus(result.spelling, max(1, e.members[x.Sel.Name]))
		return result
	case *ast.IndexExpr:
		return e.index(x.X, []ast.Expr{x.Index})
	case *ast.IndexListExpr:
		return e.index(x.X, x.Indices)
	case *ast.SliceExpr:
		return e.besides(variable(e.inPlace(x.X)), x.Low, x.High, x.Max)
	case *ast.TypeAssertExpr:
		return variable(either(e.expr(x.X), e.expr(x.Type)))
	case *ast.CompositeLit:
		return e.besides(variable(e.expr(x.Type)), x.Elts...)
	case *ast.CallExpr:
		return e.call(x)
	case *ast.FuncLit:
		if f := (function{nil, x.Type, x.Body}); e.local {
			e.function(f)
		} else {
			e.bodies = append(e.bodies, f)
		}
		return e.expr(x.Type)
	}
	return e.typeLiteral(x)
}

// besides returns result, after estimating operands that have no bearing on its size.
func (e *estimator) besides(result estimate, operands ...ast.Expr) estimate {
	for _, x := range operands {
		result.height = max(result.height, e.expr(x).height)
	}
	return result
}

func (e *estimator) name(id *ast.Ident) estimate {
	b := e.names[id.Name]
	if b == nil {
		return estimate{isString: id.Name == "string"}
	}
	e.force(b)
	b.read = true
	e.text += float64(b.text)
	require(e.text <= maxText, id, "bytes of constant strings, counting each use", maxText)
	return b.estimate
}

// inPlace is expr for an operand that is indexed, sliced or measured. A named string is joined once for all such uses.
func (e *estimator) inPlace(x ast.Expr) estimate {
	if id, ok := x.(*ast.Ident); ok {
		if b := e.names[id.Name]; b != nil && b.read && b.text > 0 {
			return b.estimate
		}
	}
	return e.expr(x)
}

func literal(x *ast.BasicLit) estimate {
	switch x.Kind {
	case token.STRING:
		return estimate{text: float32(len(x.Value) + pieceSize)}
	case token.FLOAT, token.IMAG:
		text, exponent := strings.TrimSuffix(x.Value, "i"), 0.0
		if i := strings.LastIndexAny(text, "eEpP"); i >= 0 {
			exponent, _ = strconv.ParseFloat(strings.ReplaceAll(text[i+1:], "_", ""), 64) // The parser has checked it.
		}
		return estimate{exponent: float32(len(text)) + float32(math.Abs(exponent))}
	}
	return estimate{}
}

// either returns what bounds both x and y.
func either(x, y estimate) estimate {
	return estimate{
		text: max(x.text, y.text), exponent: max(x.exponent, y.exponent), height: max(x.height, y.height),
		spelling: x.spelling.atLeast(y.spelling), contents: x.contents.atLeast(y.contents), nesting: max(x.nesting, y.nesting),
	}
}

func binary(operator token.Token, x, y estimate) estimate {
	result := either(x, y)
	switch operator {
	case token.ADD:
		result.text = x.text + y.text
	case token.SUB:
	case token.MUL, token.QUO:
		if result.exponent > 0 {
			result.exponent = cmp.Or(x.exponent, intDigits) + cmp.Or(y.exponent, intDigits)
		}
	case token.OR: // It may be a union of types.
		result.contents = x.contents.plus(y.contents, 1)
	default:
		return variable(result)
	}
	return result
}

func (e *estimator) call(call *ast.CallExpr) estimate {
	builtin := ""
	if id, ok := ast.Unparen(call.Fun).(*ast.Ident); ok && e.names[id.Name] == nil {
		builtin = id.Name
	}
	if builtin == "len" && len(call.Args) == 1 {
		return estimate{height: e.inPlace(call.Args[0]).height}
	}
	callee := e.expr(call.Fun)
	var args estimate
	var spellings []terms
	for _, x := range call.Args {
		arg := e.expr(x)
		args = either(args, arg)
		if callee.generic {
			spellings = append(spellings, arg.spelling)
		}
	}
	result := estimate{spelling: callee.spelling, height: max(callee.height, args.height)}
	switch {
	case callee.generic:
		result.spelling = inferred(callee.spelling, spellings)
	case callee.isString:
		result.text = max(args.text, pieceSize)
	case builtin == "min", builtin == "max", builtin == "complex", builtin == "real", builtin == "imag":
		return args
	case builtin != "":
		result.spelling = args.spelling
	}
	return result
}

// inferred estimates the results of a generic function. Each type parameter in them is taken to be another of the largest arguments.
func inferred(results terms, args []terms) terms {
	slices.SortFunc(args, func(a, b terms) int { return cmp.Compare(b.total(), a.total()) })
	sum := terms{results[0]}
	for _, count := range results[1:] {
		if count > 0 && len(args) > 0 {
			sum, args = sum.plus(args[0].atLeast(terms{1}), results.factor()), args[1:]
		}
	}
	return sum
}
