package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

func (c *frame) forStmt(s *ast.ForStmt, label string) {
	c.stmt(s.Init, "")
	shared := c.carryLoopVariables(s)
	// The post statement belongs to the next iteration's variables. That shows only if it takes their address.
	var repeated build.Var
	postFirst := s.Post != nil && slices.ContainsFunc(shared, func(v loopVariable) bool { return usage.Lends(c.fn.src, s.Post, v.obj) })
	if postFirst {
		repeated = c.f.Var("", c.f.Bool(false))
	}
	header, body, again, done := c.f.NewBlock(), c.f.NewBlock(), c.f.NewBlock(), c.f.NewBlock()
	c.at(s.Pos())
	c.f.Start(header)
	c.addKeys(s, header, s.Body.Lbrace)
	for _, v := range shared {
		c.define(v.obj, v.carried)
	}
	if postFirst {
		c.f.If(c.f.Get(repeated), func() { c.stmt(s.Post, "") })
		c.f.Set(repeated, c.f.Bool(true))
	}
	if s.Cond != nil {
		c.branch(s.Cond, body, done)
	}
	c.f.Start(body)
	c.targets = append(c.targets, target{label, done, again})
	c.stmts(s.Body.List)
	c.at(s.Pos())
	c.f.Start(again)
	for _, v := range shared {
		c.store(v.carried, c.vars[v.obj])
		c.vars[v.obj] = v.carried
	}
	if !postFirst {
		c.stmt(s.Post, "")
	}
	c.f.Goto(header)
	c.f.Start(done)
}

// A loopVariable is declared by a for clause and has its address taken, so each
// iteration has its own in memory. From one to the next it is carried in a temporary.
type loopVariable struct {
	obj     *types.Var
	carried operand
}

func (c *frame) carryLoopVariables(s *ast.ForStmt) (shared []loopVariable) {
	init, ok := s.Init.(*ast.AssignStmt)
	if !ok || init.Tok != token.DEFINE || c.fn.src.SharesLoopVariables(s) {
		return nil
	}
	for _, target := range init.Lhs {
		obj := syntax.Variable(c.info, target)
		first, declared := c.vars[obj]
		if !declared || !c.usage.Of(obj).Shared() {
			continue
		}
		v := loopVariable{obj, c.temporary(first.typ)}
		if c.usage.Of(obj)&usage.Indexed != 0 || isLarge(c.coreType(first.typ)) {
			v.carried = memory(first.typ, c.allocate(first.typ).v)
		}
		c.store(v.carried, first)
		c.vars[obj], shared = v.carried, append(shared, v)
	}
	return shared
}
