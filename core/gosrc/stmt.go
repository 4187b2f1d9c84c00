package gosrc

import (
	"go/ast"
	"go/constant"
	"go/token"
	"slices"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// A target is a statement that break, and perhaps continue, can leave.
type target struct {
	label       string
	done, again build.Block
}

func (c *frame) stmts(list []ast.Stmt) {
	lastLabel := -1
	for i, s := range list {
		if _, ok := s.(*ast.LabeledStmt); ok {
			lastLabel = i
		}
	}
	for i, s := range list {
		if i > lastLabel && c.f.Ended() {
			return // Nothing reaches the rest.
		}
		c.stmt(s, "")
	}
}

// stmt translates a statement, if there is one, which has the given label.
func (c *frame) stmt(s ast.Stmt, label string) {
	if s == nil {
		return
	}
	depth := len(c.targets)
	c.at(s.Pos())
	c.try(func() { c.translateStmt(s, label) })
	c.targets = c.targets[:depth]
}

func (c *frame) translateStmt(s ast.Stmt, label string) {
	switch s := s.(type) {
	case *ast.BlockStmt:
		c.stmts(s.List)
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			c.call(call)
		} else {
			c.refuse(s.Pos(), "a channel", hintThreads)
		}
	case *ast.DeclStmt:
		c.declStmt(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		c.assignStmt(s)
	case *ast.IncDecStmt:
		c.incDec(s)
	case *ast.ReturnStmt:
		c.returnStmt(s)
	case *ast.IfStmt:
		c.ifStmt(s)
	case *ast.SwitchStmt:
		c.switchStmt(s, label)
	case *ast.ForStmt:
		c.forStmt(s, label)
	case *ast.RangeStmt:
		c.rangeStmt(s, label)
	case *ast.LabeledStmt:
		block := c.label(s.Label)
		c.f.Start(block)
		c.addKeys(s, block, s.Pos())
		c.stmt(s.Stmt, s.Label.Name)
	case *ast.BranchStmt:
		c.branchStmt(s)
	case *ast.DeferStmt:
		c.refuse(s.Pos(), "defer", "make the call before each return; a panic reaches the caller as a trap")
	case *ast.GoStmt:
		c.refuse(s.Pos(), "the go statement", hintThreads)
	case *ast.SendStmt, *ast.SelectStmt:
		c.refuse(s.Pos(), "a channel", hintThreads)
	case *ast.TypeSwitchStmt:
		c.refuse(s.Pos(), "a type switch", hintInterface)
	}
}

func (c *frame) label(name *ast.Ident) build.Block {
	if c.labels == nil {
		c.labels = map[string]build.Block{}
	}
	if _, ok := c.labels[name.Name]; !ok || name.Name == "_" {
		c.labels[name.Name] = c.f.NewBlock()
	}
	return c.labels[name.Name]
}

func (c *frame) branchStmt(s *ast.BranchStmt) {
	switch s.Tok {
	case token.GOTO:
		c.f.Goto(c.label(s.Label))
		return
	case token.FALLTHROUGH:
		c.f.Goto(c.next)
		return
	}
	for _, t := range slices.Backward(c.targets) {
		to := t.done
		if s.Tok == token.CONTINUE {
			to = t.again
		}
		if to != (build.Block{}) && (s.Label == nil || s.Label.Name == t.label) {
			c.f.Goto(to)
			return
		}
	}
}

func (c *frame) ifStmt(s *ast.IfStmt) {
	c.stmt(s.Init, "")
	// As with a build tag, the arm that a constant rules out is not reached.
	if holds, known := c.truth(s.Cond); known && holds {
		c.stmt(s.Body, "")
		return
	} else if known {
		c.stmt(s.Else, "")
		return
	}
	yes, no := c.f.NewBlock(), c.f.NewBlock()
	c.branch(s.Cond, yes, no)
	c.f.Start(yes)
	c.stmts(s.Body.List)
	if s.Else == nil {
		c.f.Start(no)
		return
	}
	done := c.f.NewBlock()
	c.f.Goto(done)
	c.f.Start(no)
	c.stmt(s.Else, "")
	c.f.Start(done)
}

// truth returns the value of a condition that constants decide, or a package-level flag that nothing sets.
func (c *frame) truth(cond ast.Expr) (holds, known bool) {
	if v := c.info.Types[cond].Value; v != nil && v.Kind() == constant.Bool {
		return constant.BoolVal(v), true
	}
	switch e := ast.Unparen(cond).(type) {
	case *ast.Ident:
		if v := syntax.Variable(c.info, e); v != nil && syntax.IsGlobal(v) {
			c.try(func() {
				flag := c.read(c.ident(e)) // It is not known while init functions set it.
				holds, known = flag.bits == 1, flag.known
			})
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			holds, known = c.truth(e.X)
			return !holds, known
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			if holds, known = c.truth(e.X); known && holds == (e.Op == token.LAND) {
				return c.truth(e.Y)
			}
		}
	}
	return holds, known
}
