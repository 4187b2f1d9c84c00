package expr

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/compare"
	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/op"
)

func (tr *Translator) unary(e *ast.UnaryExpr) operand.Operand {
	if e.Op == token.ARROW {
		channel := tr.emit.Read(tr.Expr(e.X))
		tr.emit.At(e.Pos())
		return heapop.Receive(tr.emit, channel)[0]
	}
	t, x := tr.scope.TypeOf(e), tr.Expr(e.X)
	if e.Op == token.AND {
		if _, literal := ast.Unparen(e.X).(*ast.CompositeLit); literal {
			return operand.Of(t, tr.emit.InNewMemory(x))
		}
		return operand.Of(t, tr.emit.Address(x))
	}
	v := tr.emit.Load(x)
	tr.emit.At(e.Pos())
	switch {
	case e.Op == token.ADD:
		return operand.Of(t, v)
	case syntax.IsBasic(t, types.IsComplex):
		re, im := compare.Parts(tr.f, v)
		return operand.Of(t, tr.f.Make(nil, tr.f.Neg(re), tr.f.Neg(im)))
	case e.Op == token.SUB:
		return operand.Of(t, tr.f.Neg(v))
	}
	return operand.Of(t, tr.f.Not(v))
}

func (tr *Translator) binary(e *ast.BinaryExpr) operand.Operand {
	if e.Op == token.LAND || e.Op == token.LOR {
		return tr.logical(e)
	}
	t := tr.scope.TypeOf(e)
	if e.Op.Precedence() == token.EQL.Precedence() {
		x := tr.emit.Read(tr.Borrowed(e.X))
		y := tr.emit.Read(tr.Borrowed(e.Y))
		tr.emit.At(e.OpPos)
		return operand.Of(t, tr.Compare(e.Op, e.X, e.Y, x, y))
	}
	if syntax.IsBasic(t, types.IsString) {
		return operand.Of(t, tr.Concat(nil, e))
	}
	x := tr.emit.Read(tr.Expr(e.X))
	y := tr.RightOperand(e.Op, e.Y)
	tr.emit.At(e.OpPos)
	if x.Known && y.Known && syntax.IsBasic(t, types.IsInteger) && e.Op != token.AND_NOT {
		if bits, fault := op.Eval(operators[e.Op], tr.scope.CoreType(t).Kind(), tr.scope.CoreType(y.Type).Kind(), x.Bits, y.Bits); fault == op.NoFault {
			return tr.emit.Scalar(t, bits)
		}
	}
	return operand.Of(t, tr.Arithmetic(e.Op, t, tr.emit.Load(x), tr.emit.Load(y)))
}

// Concat joins strings that have been loaded to the terms of a hoisted expression, in one allocation.
func (tr *Translator) Concat(parts []build.Value, e ast.Expr) build.Value {
	tr.scope.Pos = e.Pos()
	tr.scope.RequireHeap("string concatenation")
	for _, term := range tr.scope.Terms(e) {
		parts = append(parts, tr.emit.Load(tr.Expr(term)))
	}
	tr.emit.At(e.Pos())
	return tr.f.Concat(parts...)
}

// Compare applies a comparison operator to x and y, which have been read from left and right.
func (tr *Translator) Compare(operator token.Token, left, right ast.Expr, x, y operand.Operand) build.Value {
	tr.noteComparison(left, right)
	return tr.comparer.Compare(operator, x, y)
}

// noteComparison records a comparison of errors whose result rests on the identity of neither nil nor a package-level error.
func (tr *Translator) noteComparison(x, y ast.Expr) {
	isFixed := func(e ast.Expr) bool {
		v := syntax.Variable(tr.scope.Info, e)
		return v != nil && syntax.IsGlobal(v) && tr.linker.IsDeclaredError(v) || syntax.IsNil(tr.scope.TypeOf(e))
	}
	if tr.scope.Types.Mode == typemap.HeapFree && syntax.IsError(tr.scope.TypeOf(x)) && !isFixed(x) && !isFixed(y) {
		tr.comparer.NoteErrors()
	}
}

// RightOperand gives a constant shift count, which may be untyped and huge, the type uint.
func (tr *Translator) RightOperand(operator token.Token, e ast.Expr) operand.Operand {
	if v := tr.scope.Info.Types[e].Value; v != nil && (operator == token.SHL || operator == token.SHR) {
		return tr.emit.Scalar(types.Typ[types.Uint], typemap.Bits(op.U64, v))
	}
	return tr.emit.Read(tr.Expr(e))
}

var operators = map[token.Token]op.Op{
	token.ADD: op.Add, token.SUB: op.Sub, token.MUL: op.Mul, token.QUO: op.Div, token.REM: op.Rem,
	token.AND: op.And, token.OR: op.Or, token.XOR: op.Xor, token.SHL: op.ShlGo, token.SHR: op.ShrGo,
}

// Arithmetic applies a binary operator that is neither a comparison nor && or ||.
func (tr *Translator) Arithmetic(operator token.Token, t types.Type, x, y build.Value) build.Value {
	switch {
	case syntax.IsBasic(t, types.IsComplex):
		return tr.complexArithmetic(operator, x, y)
	case operator == token.AND_NOT:
		return tr.f.And(x, tr.f.Not(y))
	}
	return tr.f.Emit(operators[operator], 0, tr.scope.CoreType(t), x, y)
}

// complexArithmetic multiplies and divides in double precision, as Go does.
func (tr *Translator) complexArithmetic(operator token.Token, x, y build.Value) build.Value {
	f, t, double := tr.f, x.Type(), types.Typ[types.Complex128]
	if operator == token.MUL || operator == token.QUO {
		x, y = tr.resize(tr.scope.CoreType(double), x), tr.resize(tr.scope.CoreType(double), y)
	}
	if operator == token.QUO {
		return tr.resize(t, tr.emit.Load(tr.CallLibrary("math/cmplx", "divide", operand.Of(double, x), operand.Of(double, y))[0]))
	}
	a, b := compare.Parts(tr.f, x)
	p, q := compare.Parts(tr.f, y)
	if operator == token.MUL {
		return tr.resize(t, f.Make(nil, f.Sub(f.Mul(a, p), f.Mul(b, q)), f.Add(f.Mul(a, q), f.Mul(b, p))))
	}
	return f.Make(t, f.Op(operators[operator], a, p), f.Op(operators[operator], b, q))
}

// Branch evaluates a condition and jumps on it.
func (tr *Translator) Branch(cond ast.Expr, yes, no build.Block) {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			tr.Branch(e.X, no, yes)
			return
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			second := tr.f.NewBlock()
			if e.Op == token.LAND {
				tr.Branch(e.X, second, no)
			} else {
				tr.Branch(e.X, yes, second)
			}
			tr.f.Start(second)
			tr.Branch(e.Y, yes, no)
			return
		}
	case *ast.CallExpr:
		if id, ok := e.Fun.(*ast.Ident); ok && tr.scope.Fn.Src.Library && id.Name == "likely" {
			tr.f.BranchLikely(tr.emit.Load(tr.order.Full(e.Args[0])), yes, no)
			return
		}
	}
	tr.tables.Refusals.Try(func() { tr.f.Branch(tr.emit.Load(tr.order.Full(cond)), yes, no) })
}

// logical evaluates && or || for its value.
func (tr *Translator) logical(e *ast.BinaryExpr) operand.Operand {
	first := tr.emit.Load(tr.order.Full(e.X))
	result := tr.f.Var("", first)
	second, done := tr.f.NewBlock(), tr.f.NewBlock()
	if e.Op == token.LAND {
		tr.f.Branch(first, second, done)
	} else {
		tr.f.Branch(first, done, second)
	}
	tr.f.Start(second)
	tr.f.Set(result, tr.emit.Load(tr.order.Full(e.Y)))
	tr.f.Start(done)
	return operand.Of(tr.scope.TypeOf(e), tr.f.Get(result))
}
