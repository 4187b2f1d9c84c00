package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// A target is a statement that break, and perhaps continue, can leave.
type target struct {
	label       string
	done, again build.Block
}

func (c *frame) stmts(list []ast.Stmt) {
	for _, s := range list {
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
	if v := c.info.Types[s.Cond].Value; v != nil && constantBits(op.Bool, v) == 1 {
		c.stmt(s.Body, "")
		return
	} else if v != nil {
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

func (c *frame) switchStmt(s *ast.SwitchStmt, label string) {
	c.stmt(s.Init, "")
	done := c.f.NewBlock()
	bodies, otherwise := make([]build.Block, len(s.Body.List), len(s.Body.List)+1), done
	for i, clause := range s.Body.List {
		if bodies[i] = c.f.NewBlock(); clause.(*ast.CaseClause).List == nil {
			otherwise = bodies[i]
		}
	}
	c.try(func() { c.chooseClause(s, bodies, otherwise) })
	outer := c.next
	c.targets, bodies = append(c.targets, target{label: label, done: done}), append(bodies, done)
	for i, clause := range s.Body.List {
		c.f.Start(bodies[i])
		c.next = bodies[i+1]
		c.stmts(clause.(*ast.CaseClause).Body)
		c.f.Goto(done)
	}
	c.next = outer
	c.f.Start(done)
}

// chooseClause jumps to the body of the first clause that matches.
func (c *frame) chooseClause(s *ast.SwitchStmt, bodies []build.Block, otherwise build.Block) {
	var cases []ast.Expr
	var targets []build.Block
	for i, clause := range s.Body.List {
		for _, e := range clause.(*ast.CaseClause).List {
			cases, targets = append(cases, e), append(targets, bodies[i])
		}
	}
	constants := !slices.ContainsFunc(cases, func(e ast.Expr) bool { return c.info.Types[e].Value == nil })
	var tag operand
	if c.hoist(s.Tag); s.Tag != nil && constants {
		tag = c.settle(c.borrowed(s.Tag))
	} else if s.Tag != nil {
		tag = c.settle(c.expr(s.Tag))
	}
	if s.Tag != nil && constants && isBasic(tag.typ, types.IsInteger) {
		c.jumpTable(tag, cases, targets, otherwise)
		return
	}
	for i, e := range cases {
		next := c.f.NewBlock()
		if s.Tag == nil {
			c.branch(e, targets[i], next)
		} else {
			c.hoist(e)
			x := c.read(c.borrowed(e))
			c.at(e.Pos())
			c.noteComparison(s.Tag, e)
			c.f.Branch(c.compare(token.EQL, tag, x), targets[i], next)
		}
		c.f.Start(next)
	}
	c.f.Goto(otherwise)
}

func (c *frame) jumpTable(tag operand, cases []ast.Expr, targets []build.Block, otherwise build.Block) {
	kind := c.coreType(tag.typ).Kind()
	values, seen := make([]uint64, 0, len(cases)), make(map[uint64]bool, len(cases))
	for i, e := range cases {
		if bits := constantBits(kind, c.info.Types[e].Value); !seen[bits] {
			seen[bits], targets[len(values)] = true, targets[i]
			values = append(values, bits)
		}
	}
	c.f.BranchTable(c.load(tag), values, targets[:len(values)], otherwise)
}
