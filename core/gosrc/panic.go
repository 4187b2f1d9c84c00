package gosrc

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
	"unicode/utf8"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// A message is the text of a panic, as a format that the trap fills in. It is
// the one place where the subset may concatenate and format strings.
type message struct {
	*frame
	format strings.Builder
	args   []build.Value
}

func (c *frame) panicCall(e *ast.CallExpr) {
	m := &message{frame: c}
	m.add(e.Args[0], "%v")
	format := m.format.String()
	if len(m.args) == 0 {
		format = strings.ReplaceAll(format, "%%", "%")
	}
	c.at(e.Pos())
	c.f.Raise(op.User, format, m.args...)
}

func (m *message) text(s string) { m.format.WriteString(strings.ReplaceAll(s, "%", "%%")) }

// add appends an expression, formatted by a verb such as "%5d". Of the terms
// of a concatenation, the calls run first, those that format included.
func (m *message) add(e ast.Expr, verb string) {
	terms := []ast.Expr{ast.Unparen(e)}
	plain := verb == "%v" || verb == "%s"
	if plain {
		terms = m.terms(e)
	}
	parts := make([]*message, len(terms))
	for i, term := range terms {
		part := &message{frame: m.frame}
		if plain && part.addText(term) {
			parts[i] = part
		} else {
			m.hoist(term)
		}
	}
	if len(terms) > 1 {
		verb = "%s"
	}
	for i, part := range parts {
		if part == nil {
			m.addValue(terms[i], m.read(m.borrowed(terms[i])), verb)
		} else {
			m.format.WriteString(part.format.String())
			m.args = append(m.args, part.args...)
		}
	}
}

// terms returns the strings that e concatenates, or e alone.
func (m *message) terms(e ast.Expr) []ast.Expr {
	e = ast.Unparen(e)
	sum, ok := e.(*ast.BinaryExpr)
	if !ok || sum.Op != token.ADD || !isBasic(m.typeOf(e), types.IsString) || m.stringMethod(m.typeOf(e)) != nil {
		return []ast.Expr{e}
	}
	return append(m.terms(sum.X), m.terms(sum.Y)...)
}

// addText appends e if it is a constant string, or a call that puts a string or error together.
func (m *message) addText(e ast.Expr) bool {
	if s, ok := m.constantString(e); ok && m.stringMethod(m.typeOf(e)) == nil {
		m.text(s)
		return true
	}
	switch call, name := m.libraryName(e); {
	case call == nil || len(call.Args) == 0 || call.Ellipsis.IsValid() || is[*types.Tuple](m.typeOf(call.Args[0])):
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

// boxed evaluates the arguments of a function of package fmt. To put a value of one byte into an interface, gc needs its address.
func (m *message) boxed(args []ast.Expr) []operand {
	for _, arg := range args {
		m.hoist(arg)
		if m.info.Types[arg].Value == nil && isBasic(m.typeOf(arg), types.IsInteger|types.IsBoolean) && m.coreType(m.typeOf(arg)).Size() == 1 {
			m.hoistUnaddressable(arg)
		}
	}
	values := make([]operand, len(args))
	for i, arg := range args {
		values[i] = m.settle(m.borrowed(arg))
	}
	return values
}

func (m *message) addAll(args []ast.Expr) {
	for i, x := range m.boxed(args) {
		if i > 0 && !isBasic(x.typ, types.IsString) && !isBasic(m.typeOf(args[i-1]), types.IsString) {
			m.text(" ")
		}
		m.addValue(args[i], x, "%v")
	}
}

// cutVerb splits a format around its first verb, if it has one.
func cutVerb(format string) (before, verb, after string) {
	before, rest, _ := strings.Cut(format, "%")
	letter := strings.TrimLeft(rest, "-+# .0123456789")
	if letter == "" {
		return format, "", ""
	}
	_, width := utf8.DecodeRuneInString(letter)
	return before, format[len(before) : len(format)-len(letter)+width], letter[width:]
}

func (m *message) addFormatted(format ast.Expr, args []ast.Expr) {
	rest, ok := m.constantString(format)
	if !ok {
		m.refuse(format.Pos(), "a panic whose format is not constant", "write the format in the call")
	}
	values := m.boxed(args)
	for rest != "" {
		var before, verb string
		before, verb, rest = cutVerb(rest)
		switch m.text(before); {
		case verb == "":
		case strings.HasSuffix(verb, "%"):
			m.text("%")
		case len(args) == 0 || strings.ContainsAny(verb, "*["):
			m.refuse(format.Pos(), "the verb "+verb+" in this format", "give each verb one argument of its own")
		default:
			m.addValue(args[0], values[0], strings.Replace(verb, "w", "v", 1))
			args, values = args[1:], values[1:]
		}
	}
	if len(args) > 0 {
		m.refuse(args[0].Pos(), "an argument without a verb", "give each verb one argument of its own")
	}
}

// addValue appends x, the value of e. What a trap cannot carry appears as its source text.
func (m *message) addValue(e ast.Expr, x operand, verb string) {
	if m.at(e.Pos()); strings.HasSuffix(verb, "T") {
		m.text(fmt.Sprintf(strings.TrimSuffix(verb, "T")+"s", types.TypeString(types.Default(x.typ), (*types.Package).Name)))
		return
	}
	if method := m.stringMethod(x.typ); method != nil && strings.ContainsAny(verb, "vsqxX") && !strings.Contains(verb, "#v") {
		if fn, receiver := m.receiver(method, x); fn == nil {
			x = value(types.Typ[types.String], m.errorString(m.load(x)))
		} else if m.compiles(fn) {
			x = m.invoke(closure{fn: fn}, nil, []operand{m.read(receiver)})[0]
		} else {
			verb = "%v"
		}
	}
	if isBytes(x.typ) && strings.ContainsAny(verb, "sqxX") {
		x = value(types.Typ[types.String], m.f.View(m.coreType(types.Typ[types.String]), m.load(x)))
	}
	if isBasic(x.typ, types.IsOrdered|types.IsBoolean) {
		m.format.WriteString(verb)
		m.args = append(m.args, m.load(x))
	} else {
		m.text("<" + types.ExprString(e) + ">")
	}
}

// stringMethod returns the Error or String method that package fmt would call on a t, or nil.
func (m *message) stringMethod(t types.Type) *types.Func {
	for _, name := range []string{"Error", "String"} {
		obj, path, _ := types.LookupFieldOrMethod(t, false, nil, name)
		if fn, ok := obj.(*types.Func); ok && len(path) == 1 {
			if sig := fn.Signature(); sig.Params().Len() == 0 && sig.Results().Len() == 1 && sig.Results().At(0).Type() == types.Typ[types.String] {
				return fn
			}
		}
	}
	return nil
}

// compiles reports whether a method is in the subset, with all that it reaches.
func (s *session) compiles(fn *function) bool {
	if _, known := s.probed[fn]; !known {
		s.probed[fn] = false // for a method that panics with its own receiver
		s.probed[fn] = !fn.host && attempt(func() {
			p := s.newProgram()
			p.instanceOf(fn, make([]closure, len(fn.params)), fn.src.Position(fn.node.Pos()))
			p.finish()
		}) == nil
	}
	return s.probed[fn]
}
