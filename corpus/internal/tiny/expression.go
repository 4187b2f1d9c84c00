package tiny

import (
	"go/ast"
	"go/token"
	"math"
	"slices"
	"strconv"
)

var binaryOps = map[token.Token]byte{
	token.ADD: opAdd, token.ADD_ASSIGN: opAdd, token.INC: opAdd,
	token.SUB: opSub, token.SUB_ASSIGN: opSub, token.DEC: opSub,
	token.MUL: opMul, token.MUL_ASSIGN: opMul,
	token.QUO: opDiv, token.QUO_ASSIGN: opDiv,
	token.REM: opMod, token.REM_ASSIGN: opMod,
	token.EQL: opEq, token.NEQ: opNe,
	token.LSS: opLt, token.LEQ: opLe, token.GTR: opGt, token.GEQ: opGe,
}

var unaryOps = map[token.Token]byte{token.SUB: opNeg, token.NOT: opNot}

var builtins = map[string]byte{"int": opInt, "float": opFloat, "sqrt": opSqrt}

func (f *function) expression(e ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		f.literal(e)
	case *ast.Ident:
		f.emit(1, opLoad, f.slot(e))
	case *ast.UnaryExpr:
		f.expression(e.X)
		f.emit(0, f.opcode(e, unaryOps, e.Op))
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			f.logical(e)
		} else {
			f.binary(e.X, e.Op, e.Y)
		}
	case *ast.CallExpr:
		f.call(e)
	default:
		f.fail(e, "unsupported expression")
	}
}

func (f *function) opcode(at ast.Node, table map[token.Token]byte, operator token.Token) byte {
	op, ok := table[operator]
	if !ok {
		f.fail(at, "unsupported operator %v", operator)
	}
	return op
}

func (f *function) binary(x ast.Expr, operator token.Token, y ast.Expr) {
	f.expression(x)
	f.expression(y)
	f.emit(-1, f.opcode(x, binaryOps, operator))
}

// logical compiles && and ||, which skip their right operand if they can.
func (f *function) logical(e *ast.BinaryExpr) {
	right := func() {
		f.expression(e.Y)
		f.emit(0, opNot, opNot)
	}
	ifTrue, ifFalse := right, func() { f.constant(e, Int(0)) }
	if e.Op == token.LOR {
		ifTrue, ifFalse = func() { f.constant(e, Int(1)) }, right
	}
	otherwise := f.jumpUnless(e.X)
	ifTrue()
	done := f.jump()
	f.depth-- // only one arm runs
	f.land(otherwise)
	ifFalse()
	f.land(done)
}

func (f *function) literal(e *ast.BasicLit) {
	if n, err := strconv.ParseInt(e.Value, 0, 64); err == nil {
		f.constant(e, Int(n))
	} else if x, err := strconv.ParseFloat(e.Value, 64); err == nil && e.Kind == token.FLOAT {
		f.constant(e, Float(x))
	} else {
		f.fail(e, "%.40s is not a 64-bit number", e.Value)
	}
}

func (f *function) constant(at ast.Node, v Value) {
	i := slices.Index(f.Consts, v)
	if i < 0 {
		i = len(f.Consts)
		if i > math.MaxUint8 {
			f.fail(at, "more than 256 constants in a function")
			return
		}
		f.Consts = append(f.Consts, v)
	}
	f.emit(1, opConst, byte(i))
}

func (f *function) call(e *ast.CallExpr) {
	name, ok := e.Fun.(*ast.Ident)
	if !ok || e.Ellipsis.IsValid() {
		f.fail(e, "expected name(arguments)")
		return
	}
	for _, arg := range e.Args {
		f.expression(arg)
	}
	params := 1
	if i := f.lookup(name.Name); i >= 0 {
		params = f.decls[i].Type.Params.NumFields()
		f.emit(1-params, opCall, byte(i))
	} else if op, ok := builtins[name.Name]; ok {
		f.emit(0, op)
	} else {
		f.fail(e, "undefined function %s", name)
	}
	if len(e.Args) != params {
		f.fail(e, "%s takes %d arguments, not %d", name, params, len(e.Args))
	}
}
