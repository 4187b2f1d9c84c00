package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/build"
)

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
