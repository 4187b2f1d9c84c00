package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"
	"unicode/utf8"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

// A sequence is what a range clause runs over.
type sequence struct {
	count    build.Value
	elems    operand // unset for an integer, and for an array whose elements are not wanted
	runes    bool
	iterator string // the function of package slices that gives it, if any
}

func (c *frame) rangeStmt(s *ast.RangeStmt, label string) {
	var over sequence
	c.try(func() { over = c.sequence(s) })
	header, body, again, done := c.f.NewBlock(), c.f.NewBlock(), c.f.NewBlock(), c.f.NewBlock()
	c.targets = append(c.targets, target{label, done, again})
	if over.count == (build.Value{}) { // It was refused, but the body may have more to list.
		c.stmts(s.Body.List)
		return
	}
	c.at(s.Pos())
	t, name := over.count.Type(), ""
	key := syntax.Variable(c.info, s.Key)
	if wants(s.Key) && s.Tok == token.DEFINE {
		name = key.Name()
	}
	tok := c.shareRangeVariables(s)
	next := c.f.Var(name, c.f.Zero(t))
	c.f.Start(header)
	if name != "" && over.iterator == "" && c.usage.Of(key)&usage.Reused == 0 {
		c.vars[key] = operand{typ: c.fn.env.subst(key.Type()), mode: inVariable, variable: next}
	}
	c.addKeys(s, header, s.Body.Lbrace)
	i, step := c.f.Get(next), c.f.IntOf(t, 1)
	c.f.Branch(c.f.Lt(i, over.count), body, done)
	c.f.Start(body)
	index := i
	if over.iterator == "slices.Backward" {
		index = c.f.Sub(c.f.Sub(over.count, step), i)
	}
	var element operand
	var afterRune build.Value
	switch {
	case over.runes:
		element, afterRune = c.decodeRune(over.elems, i)
	case wants(s.Value) || over.iterator == "slices.Values":
		element = c.element(over.elems, index)
	}
	if over.iterator == "slices.Values" {
		c.assignRange(tok, nil, s.Key, index, element)
	} else {
		c.assignRange(tok, s.Key, s.Value, index, element)
	}
	c.stmts(s.Body.List)
	c.at(s.Pos())
	c.f.Start(again)
	if over.runes {
		c.f.Set(next, afterRune)
	} else {
		c.f.Set(next, c.f.Add(i, step))
	}
	c.f.Goto(header)
	c.f.Start(done)
}

// shareRangeVariables declares a range clause's variables before the loop, if its
// iterations share them and that can be seen. It returns how each iteration sets them.
func (c *frame) shareRangeVariables(s *ast.RangeStmt) token.Token {
	if s.Tok != token.DEFINE || !c.fn.src.SharesLoopVariables(s) {
		return s.Tok
	}
	tok := token.DEFINE
	for _, target := range []ast.Expr{s.Key, s.Value} {
		if v := syntax.Variable(c.info, target); wants(target) && c.usage.Of(v)&(usage.Addressed|usage.Captured) != 0 {
			tok = token.ASSIGN
			c.usage.Add(v, usage.Assigned|usage.Reused)
			c.define(v, c.zero(c.typeOf(target)))
		}
	}
	return tok
}

func wants(target ast.Expr) bool {
	id, ok := ast.Unparen(target).(*ast.Ident)
	return target != nil && (!ok || id.Name != "_")
}

func (c *frame) assignRange(tok token.Token, key, elem ast.Expr, i build.Value, element operand) {
	var targets []ast.Expr
	var values []operand
	if wants(key) {
		targets, values = append(targets, key), append(values, value(c.typeOf(key), i))
	}
	if wants(elem) {
		if tok == token.ASSIGN {
			element = c.settle(element)
		}
		targets, values = append(targets, elem), append(values, element)
	}
	c.hoistAll(targets)
	c.assignAll(targets, values)
}

func (c *frame) sequence(s *ast.RangeStmt) sequence {
	e, bytes := c.withoutBytesConversion(s.X)
	if call, name := c.libraryName(e); name == "slices.All" || name == "slices.Backward" || name == "slices.Values" {
		x := c.read(c.full(call.Args[0]))
		return sequence{count: c.f.Len(c.load(x)), elems: x, iterator: name}
	}
	t := c.typeOf(e)
	array, _ := t.Underlying().(*types.Array)
	if is[*types.Pointer](t) {
		array = elemOf(t).Underlying().(*types.Array)
	}
	switch {
	case is[*types.Signature](t):
		c.refuse(s.X.Pos(), "ranging over a function", "loop over the slice itself, or pass the body as a function")
	case array != nil && !wants(s.Value):
		if s.Value != nil || c.hasCall(e) || !hasConstantLength(c.info.TypeOf(e)) {
			c.read(c.full(e))
		}
		return sequence{count: c.f.Int(array.Len())}
	case array != nil:
		x := c.full(e)
		if is[*types.Pointer](t) {
			x = c.deref(x)
		} else if !x.inMemory() || !x.fixed && !x.fresh && c.mayWrite(s) {
			x = c.spill(x)
		}
		if array.Len() > 0 || !is[*types.Pointer](t) {
			x = operand{typ: x.typ, mode: atRef, v: c.address(x), fixed: x.fixed}
		}
		return sequence{count: c.f.Int(array.Len()), elems: x}
	}
	c.at(e.Pos())
	c.coreType(t)
	x := c.read(c.full(e))
	if isBasic(t, types.IsInteger) {
		if count := c.load(x); wants(s.Key) && count.Type().Kind() != c.coreType(c.typeOf(s.Key)).Kind() {
			return sequence{count: c.f.Convert(c.coreType(c.typeOf(s.Key)), count)}
		}
		return sequence{count: c.load(x)}
	}
	return sequence{count: c.f.Len(c.load(x)), elems: x, runes: isBasic(t, types.IsString) && !bytes}
}

// hasConstantLength reports whether t is an array or points to one. A type parameter is neither, whatever it stands for.
func hasConstantLength(t types.Type) bool {
	return is[*types.Array](t) || is[*types.Pointer](t) && is[*types.Array](elemOf(t))
}

// hasCall reports whether evaluating e makes a call, in which case even the length of an array is no constant.
func (c *frame) hasCall(e ast.Expr) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && !c.info.Types[call.Fun].IsType() {
			found = found || c.info.Types[call].Value == nil
			return false
		}
		_, literal := n.(*ast.FuncLit)
		return !found && !literal
	})
	return found
}

// mayWrite reports whether a loop may write to memory, so that it needs its own copy of an array.
func (c *frame) mayWrite(s *ast.RangeStmt) (found bool) {
	writes := func(targets ...ast.Expr) {
		for _, target := range targets {
			id, plain := target.(*ast.Ident)
			v := syntax.Variable(c.info, target)
			found = found || target != nil && (!plain || v != nil && c.info.Defs[id] == nil && (c.usage.Of(v).Shared() || !isScalar(v.Type())))
		}
	}
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			writes(n.Lhs...)
		case *ast.IncDecStmt:
			writes(n.X)
		case *ast.RangeStmt:
			writes(n.Key, n.Value)
		case *ast.CallExpr:
			found = found || c.hasCall(n)
		}
		return !found
	})
	return found
}

func isScalar(t types.Type) bool { return is[*types.Basic](t) }

// decodeRune returns the rune at s[i] and the place of the next one.
func (c *frame) decodeRune(s operand, i build.Value) (operand, build.Value) {
	f, text := c.f, c.load(s)
	first := f.LoadAt(text, i)
	r, after := f.Var("", f.Convert(core.I32, first)), f.Var("", f.Add(i, f.Int(1)))
	wide, done := f.NewBlock(), f.NewBlock()
	f.BranchLikely(f.Lt(first, f.Const(core.U8, utf8.RuneSelf)), done, wide)
	f.Start(wide)
	rest := value(types.Typ[types.String], f.Reslice(text, i, f.Len(text)))
	results := c.invoke(closure{fn: c.libraryFunc("unicode/utf8", "DecodeRuneInString")}, nil, []operand{rest})
	f.Set(r, c.load(results[0]))
	f.Set(after, f.Add(i, c.load(results[1])))
	f.Start(done)
	return value(types.Typ[types.Rune], f.Get(r)), f.Get(after)
}
