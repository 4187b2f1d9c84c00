package tiny

// The compiler parses with go/parser, to which an untyped parameter looks like
// an unnamed one, and emits each function in one pass. It records the first
// error and carries on; the code is then discarded.

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"math"
	"slices"

	"github.com/residua/residua/corpus/internal/guest"
)

// An Error tells where and why a program was refused.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return fmt.Sprintf("tiny: %d:%d: %s", e.Line, e.Column, e.Message) }

// Compile translates a program to functions for [Run]. A program has at most
// 256 functions, each with at most 256 constants, 64 KiB of code and
// [FrameSlots] locals and operands. The error is an [*Error].
func Compile(text string) ([]Func, error) {
	const header = "package tiny\n//line :1:1\n"
	c := &compiler{files: token.NewFileSet()}
	file, err := parser.ParseFile(c.files, "", header+guest.Normalize(text), parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, &Error{list[0].Pos.Line, list[0].Pos.Column, list[0].Msg}
	}
	c.declare(file)
	if c.err != nil {
		return nil, c.err
	}
	funcs := make([]Func, len(c.decls))
	for i, decl := range c.decls {
		f := function{compiler: c}
		f.compile(decl)
		if c.err != nil {
			return nil, c.err
		}
		funcs[i] = f.Func
	}
	return funcs, nil
}

func mustCompile(text string) []Func {
	funcs, err := Compile(text)
	if err != nil {
		panic(err)
	}
	return funcs
}

type compiler struct {
	files *token.FileSet
	decls []*ast.FuncDecl // main first
	err   *Error
}

func (c *compiler) fail(at ast.Node, format string, args ...any) {
	if c.err == nil {
		pos := c.files.Position(at.Pos())
		c.err = &Error{pos.Line, pos.Column, fmt.Sprintf(format, args...)}
	}
}

func (c *compiler) lookup(name string) int {
	return slices.IndexFunc(c.decls, func(d *ast.FuncDecl) bool { return d.Name.Name == name })
}

func (c *compiler) declare(file *ast.File) {
	for _, decl := range file.Decls {
		switch d, ok := decl.(*ast.FuncDecl); {
		case !ok || d.Body == nil || d.Recv != nil || d.Type.Results != nil || d.Type.TypeParams != nil:
			c.fail(decl, "expected func name(parameters) { ... }")
		case c.lookup(d.Name.Name) >= 0:
			c.fail(d, "%s is defined twice", d.Name)
		case len(c.decls) > math.MaxUint8:
			c.fail(d, "more than 256 functions")
		case d.Name.Name != "main":
			c.decls = append(c.decls, d)
		case d.Type.Params.NumFields() != 1:
			c.fail(d, "main takes one parameter")
		default:
			c.decls = slices.Insert(c.decls, 0, d)
		}
	}
	if c.err == nil && c.lookup("main") < 0 {
		c.err = &Error{1, 1, "there is no function main"}
	}
}

// A function is a [Func] being compiled.
type function struct {
	*compiler
	Func
	names           []string // the locals in scope, by slot
	scope           int      // where the innermost scope starts in names
	depth, maxDepth int      // of the operand stack
	breaks          *[]int   // the jumps out of the innermost loop
}

func (f *function) compile(decl *ast.FuncDecl) {
	for _, field := range decl.Type.Params.List {
		if len(field.Names) > 0 {
			f.fail(field, "parameters have no types")
		}
		f.define(field.Type)
	}
	f.Params = len(f.names)
	f.statement(decl.Body)
	f.constant(decl, Int(0))
	f.emit(-1, opReturn)
	if f.Locals+f.maxDepth > FrameSlots || len(f.Code) > math.MaxUint16 {
		f.fail(decl, "%s needs more than %d slots or 64 KiB of code", decl.Name, FrameSlots)
	}
}

// emit appends an instruction that changes the stack's depth by effect.
func (f *function) emit(effect int, code ...byte) {
	f.Code = append(f.Code, code...)
	f.depth += effect
	f.maxDepth = max(f.maxDepth, f.depth)
}

// jump emits a jump and returns where its target goes.
func (f *function) jump() int {
	f.emit(0, opJump, 0, 0)
	return len(f.Code) - 2
}

func (f *function) jumpUnless(condition ast.Expr) int {
	f.expression(condition)
	f.emit(-1, opJumpIfFalse, 0, 0)
	return len(f.Code) - 2
}

func (f *function) patch(jump, target int) {
	f.Code[jump], f.Code[jump+1] = byte(target), byte(target>>8)
}

func (f *function) land(jump int) { f.patch(jump, len(f.Code)) }

func (f *function) define(e ast.Expr) {
	switch name, ok := e.(*ast.Ident); {
	case !ok:
		f.fail(e, "expected a name")
	case slices.Contains(f.names[f.scope:], name.Name):
		f.fail(e, "%s is defined twice", name)
	case len(f.names) == FrameSlots:
		f.fail(e, "more than %d variables", FrameSlots)
	default:
		f.names = append(f.names, name.Name)
		f.Locals = max(f.Locals, len(f.names))
	}
}

func (f *function) slot(e ast.Expr) byte {
	name, ok := e.(*ast.Ident)
	if !ok {
		f.fail(e, "expected a name")
		return 0
	}
	for slot, local := range slices.Backward(f.names) {
		if local == name.Name {
			return byte(slot)
		}
	}
	f.fail(e, "undefined variable %s", name)
	return 0
}

// openScope starts a scope and returns the function that ends it.
func (f *function) openScope() func() {
	outer := f.scope
	f.scope = len(f.names)
	return func() { f.names, f.scope = f.names[:f.scope], outer }
}

func (f *function) statement(s ast.Stmt) {
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		defer f.openScope()()
		for _, inner := range s.List {
			f.statement(inner)
		}
	case *ast.AssignStmt:
		if len(s.Lhs) != 1 || len(s.Rhs) != 1 {
			f.fail(s, "assign one variable at a time")
		}
		f.assign(s.Lhs[0], s.Tok, s.Rhs[0])
	case *ast.IncDecStmt:
		f.assign(s.X, s.Tok, &ast.BasicLit{ValuePos: s.TokPos, Kind: token.INT, Value: "1"})
	case *ast.IfStmt:
		f.conditional(s)
	case *ast.ForStmt:
		f.loop(s)
	case *ast.BranchStmt:
		if s.Tok != token.BREAK || s.Label != nil || f.breaks == nil {
			f.fail(s, "the only jump is a plain break in a loop")
			return
		}
		*f.breaks = append(*f.breaks, f.jump())
	case *ast.ReturnStmt:
		if len(s.Results) != 1 {
			f.fail(s, "return takes one value")
			return
		}
		f.expression(s.Results[0])
		f.emit(-1, opReturn)
	default:
		f.fail(s, "unsupported statement")
	}
}

func (f *function) assign(target ast.Expr, operator token.Token, value ast.Expr) {
	switch operator {
	case token.DEFINE:
		f.expression(value)
		f.define(target)
	case token.ASSIGN:
		f.expression(value)
	default:
		f.binary(target, operator, value)
	}
	f.emit(-1, opStore, f.slot(target))
}

func (f *function) conditional(s *ast.IfStmt) {
	defer f.openScope()()
	f.statement(s.Init)
	pending := f.jumpUnless(s.Cond)
	f.statement(s.Body)
	if s.Else != nil {
		done := f.jump()
		f.land(pending)
		f.statement(s.Else)
		pending = done
	}
	f.land(pending)
}

func (f *function) loop(s *ast.ForStmt) {
	defer f.openScope()()
	f.statement(s.Init)
	head, outer := len(f.Code), f.breaks
	var exits []int
	if s.Cond != nil {
		exits = append(exits, f.jumpUnless(s.Cond))
	}
	f.breaks = &exits
	f.statement(s.Body)
	f.breaks = outer
	f.statement(s.Post)
	f.patch(f.jump(), head)
	for _, exit := range exits {
		f.land(exit)
	}
}
