// Package panicmsg translates a call of panic. Its message becomes a format that the trap
// fills in, so this is the one place where the subset may concatenate and format strings:
// panic("bad op " + strconv.Itoa(op)) raises "bad op %v" with the value of op.
// An Evaluator emits the code of a message's parts.
package panicmsg

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"
	"unicode/utf8"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/order"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/op"
)

type Evaluator interface {
	// Borrowed is the second pass over an expression whose value is not kept.
	Borrowed(e ast.Expr) operand.Operand
	// Describe calls the Error or String method of x, unless that is outside the subset.
	Describe(method *types.Func, x operand.Operand) (text operand.Operand, ok bool)
}

// Raise runs both passes over a call of panic.
func Raise(emit *operand.Emitter, hoister *order.Hoister, exprs Evaluator, call *ast.CallExpr) {
	m := &message{scope: emit.Scope, emit: emit, order: hoister, exprs: exprs}
	m.add(call.Args[0], "%v")
	format := m.format.String()
	if len(m.args) == 0 {
		format = strings.ReplaceAll(format, "%%", "%")
	}
	emit.At(call.Pos())
	emit.Func.Raise(op.User, format, m.args...)
}

// A message is a format with its arguments.
type message struct {
	scope *typed.Scope
	emit  *operand.Emitter
	order *order.Hoister
	exprs Evaluator

	format strings.Builder
	args   []build.Value
}

func (m *message) text(s string) { m.format.WriteString(strings.ReplaceAll(s, "%", "%%")) }

// add appends an expression, formatted by a verb such as "%5d". Of the terms
// of a concatenation, the calls run first, those that format included.
func (m *message) add(e ast.Expr, verb string) {
	terms := []ast.Expr{ast.Unparen(e)}
	plain := verb == "%v" || verb == "%s"
	if plain && m.scope.StringMethod(m.scope.TypeOf(e)) == nil {
		terms = m.scope.Terms(e)
	}
	parts := make([]*message, len(terms))
	for i, term := range terms {
		part := &message{scope: m.scope, emit: m.emit, order: m.order, exprs: m.exprs}
		if plain && part.addText(term) {
			parts[i] = part
		} else {
			m.order.Hoist(term)
		}
	}
	if len(terms) > 1 {
		verb = "%s"
	}
	for i, part := range parts {
		if part == nil {
			m.addValue(terms[i], m.emit.Read(m.exprs.Borrowed(terms[i])), verb)
		} else {
			m.format.WriteString(part.format.String())
			m.args = append(m.args, part.args...)
		}
	}
}

// addText appends e if it is a constant string, or a call that puts a string or error together.
func (m *message) addText(e ast.Expr) bool {
	if s, ok := m.scope.ConstantString(e); ok && m.scope.StringMethod(m.scope.TypeOf(e)) == nil {
		m.text(s)
		return true
	}
	switch call, name := m.scope.LibraryName(e); {
	case call == nil || len(call.Args) == 0 || call.Ellipsis.IsValid() || syntax.Is[*types.Tuple](m.scope.TypeOf(call.Args[0])):
		return false
	case name == "errors.New" || name == "strconv.Itoa":
		m.add(call.Args[0], "%v")
	case name == "strconv.Quote":
		m.add(call.Args[0], "%q")
	case name == "fmt.Sprint":
		m.addAll(call.Args)
	case name == "fmt.Sprintf" || name == "fmt.Errorf":
		m.addFormatted(call.Args[0], call.Args[1:])
	default:
		return false
	}
	return true
}

// boxed evaluates the arguments of a function of package fmt.
func (m *message) boxed(args []ast.Expr) []operand.Operand {
	for _, arg := range args {
		m.order.Hoist(arg)
		m.order.HoistBoxed(arg)
	}
	values := make([]operand.Operand, len(args))
	for i, arg := range args {
		values[i] = m.emit.Settle(m.exprs.Borrowed(arg))
	}
	return values
}

func (m *message) addAll(args []ast.Expr) {
	for i, x := range m.boxed(args) {
		if i > 0 && !syntax.IsBasic(x.Type, types.IsString) && !syntax.IsBasic(m.scope.TypeOf(args[i-1]), types.IsString) {
			m.text(" ")
		}
		m.addValue(args[i], x, "%v")
	}
}

// CutVerb splits a format around its first verb, if it has one.
func CutVerb(format string) (before, verb, after string) {
	before, rest, _ := strings.Cut(format, "%")
	letter := strings.TrimLeft(rest, "-+# .0123456789")
	if letter == "" {
		return format, "", ""
	}
	_, width := utf8.DecodeRuneInString(letter)
	return before, format[len(before) : len(format)-len(letter)+width], letter[width:]
}

func (m *message) addFormatted(format ast.Expr, args []ast.Expr) {
	rest, ok := m.scope.ConstantString(format)
	if !ok {
		m.scope.Refuse(format.Pos(), "a panic whose format is not constant", "write the format in the call")
	}
	values := m.boxed(args)
	for rest != "" {
		var before, verb string
		before, verb, rest = CutVerb(rest)
		m.text(before)
		switch {
		case verb == "":
		case strings.HasSuffix(verb, "%"):
			m.text("%")
		case len(args) == 0 || strings.ContainsAny(verb, "*["):
			m.scope.Refuse(format.Pos(), "the verb "+verb+" in this format", "give each verb one argument of its own")
		default:
			m.addValue(args[0], values[0], strings.Replace(verb, "w", "v", 1))
			args, values = args[1:], values[1:]
		}
	}
	if len(args) > 0 {
		m.scope.Refuse(args[0].Pos(), "an argument without a verb", "give each verb one argument of its own")
	}
}

// addValue appends x, the value of e. What a trap cannot carry appears as its source text.
func (m *message) addValue(e ast.Expr, x operand.Operand, verb string) {
	m.emit.At(e.Pos())
	if strings.HasSuffix(verb, "T") {
		m.text(fmt.Sprintf(strings.TrimSuffix(verb, "T")+"s", types.TypeString(types.Default(x.Type), (*types.Package).Name)))
		return
	}
	if method := m.scope.StringMethod(x.Type); method != nil && strings.ContainsAny(verb, "vsqxX") && !strings.Contains(verb, "#v") {
		if text, ok := m.exprs.Describe(method, x); ok {
			x = text
		} else {
			verb = "%v"
		}
	}
	if syntax.IsBytes(x.Type) && strings.ContainsAny(verb, "sqxX") {
		x = operand.Of(types.Typ[types.String], m.emit.Func.View(m.scope.CoreType(types.Typ[types.String]), m.emit.Load(x)))
	}
	if syntax.IsBasic(x.Type, types.IsOrdered|types.IsBoolean) {
		m.format.WriteString(verb)
		m.args = append(m.args, m.emit.Load(x))
	} else {
		m.text("<" + types.ExprString(e) + ">")
	}
}
