package stmt

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"unicode/utf8"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

// A sequence is what a range clause runs over.
type sequence struct {
	count    build.Value
	counter  types.Type      // of an integer
	elems    operand.Operand // unset for an integer, and for an array whose elements are not wanted
	runes    bool
	iterator string // the function of package slices that gives it, if any
}

func (tr *translator) rangeStmt(s *ast.RangeStmt, label string) {
	var over sequence
	tr.refusals.Try(func() { over = tr.sequence(s) })
	header, body, again, done := tr.f.NewBlock(), tr.f.NewBlock(), tr.f.NewBlock(), tr.f.NewBlock()
	tr.targets = append(tr.targets, target{label, done, again})
	if over.count == (build.Value{}) { // It was refused, but the body may have more to list.
		tr.stmts(s.Body.List)
		return
	}
	tr.emit.At(s.Pos())
	t, name := over.count.Type(), ""
	key := syntax.Variable(tr.scope.Info, s.Key)
	if wants(s.Key) && s.Tok == token.DEFINE {
		name = key.Name()
	}
	tok := tr.shareRangeVariables(s)
	next := tr.f.Var(name, tr.f.Zero(t))
	tr.f.Start(header)
	if name != "" && over.iterator == "" && tr.scope.Usage.Of(key)&usage.Reused == 0 {
		tr.locals.Bind(key, operand.Operand{Type: tr.scope.Fn.Env.Subst(key.Type()), Mode: operand.InVariable, Variable: next})
	}
	tr.locals.AddKeys(s, header, s.Body.Lbrace)
	i, step := tr.f.Get(next), tr.f.IntOf(t, 1)
	tr.f.Branch(tr.f.Lt(i, over.count), body, done)
	tr.f.Start(body)
	index := i
	if over.iterator == "slices.Backward" {
		index = tr.f.Sub(tr.f.Sub(over.count, step), i)
	}
	var element operand.Operand
	var afterRune build.Value
	switch {
	case over.runes:
		element, afterRune = tr.decodeRune(over.elems, i)
	case wants(s.Value) || over.iterator == "slices.Values":
		element = tr.emit.Element(over.elems, index)
	}
	counter := operand.Of(cmp.Or[types.Type](over.counter, types.Typ[types.Int]), index)
	if over.iterator == "slices.Values" {
		tr.assignRange(tok, nil, s.Key, counter, element)
	} else {
		tr.assignRange(tok, s.Key, s.Value, counter, element)
	}
	tr.stmts(s.Body.List)
	tr.emit.At(s.Pos())
	tr.f.Start(again)
	if over.runes {
		tr.f.Set(next, afterRune)
	} else {
		tr.f.Set(next, tr.f.Add(i, step))
	}
	tr.f.Goto(header)
	tr.f.Start(done)
}

// shareRangeVariables declares a range clause's variables before the loop, if its
// iterations share them and that can be seen. It returns how each iteration sets them.
func (tr *translator) shareRangeVariables(s *ast.RangeStmt) token.Token {
	if s.Tok != token.DEFINE || !tr.scope.Fn.Src.SharesLoopVariables(s) {
		return s.Tok
	}
	tok := token.DEFINE
	for _, target := range []ast.Expr{s.Key, s.Value} {
		if v := syntax.Variable(tr.scope.Info, target); wants(target) && tr.scope.Usage.Of(v)&(usage.Addressed|usage.Captured) != 0 {
			tok = token.ASSIGN
			tr.scope.Usage.Add(v, usage.Assigned|usage.Reused)
			tr.locals.DefineZero(v)
		}
	}
	return tok
}

func wants(target ast.Expr) bool {
	id, ok := ast.Unparen(target).(*ast.Ident)
	return target != nil && (!ok || id.Name != "_")
}

func (tr *translator) assignRange(tok token.Token, key, elem ast.Expr, counter, element operand.Operand) {
	var targets []ast.Expr
	var values []operand.Operand
	if wants(key) {
		targets, values = append(targets, key), append(values, counter)
	}
	if wants(elem) {
		if tok == token.ASSIGN {
			element = tr.emit.Settle(element)
		}
		targets, values = append(targets, elem), append(values, element)
	}
	tr.order.HoistAll(targets)
	tr.assignAll(targets, values)
}

func (tr *translator) sequence(s *ast.RangeStmt) sequence {
	e, bytes := tr.scope.WithoutBytesConversion(s.X)
	if call, name := tr.scope.LibraryName(e); name == "slices.All" || name == "slices.Backward" || name == "slices.Values" {
		x := tr.emit.Read(tr.order.Full(call.Args[0]))
		return sequence{count: tr.f.Len(tr.emit.Load(x)), elems: x, iterator: name}
	}
	t := tr.scope.TypeOf(e)
	array, _ := t.Underlying().(*types.Array)
	if syntax.Is[*types.Pointer](t) {
		array = syntax.Elem(t).Underlying().(*types.Array)
	}
	switch {
	case syntax.Is[*types.Signature](t):
		tr.scope.Refuse(s.X.Pos(), "ranging over a function", "loop over the slice itself, or pass the body as a function")
	case syntax.Is[*types.Map](t):
		tr.scope.Refuse(s.X.Pos(), "ranging over a map", refusal.HintMap)
	case syntax.Is[*types.Chan](t):
		tr.scope.Refuse(s.X.Pos(), "ranging over a channel", refusal.HintThreads)
	case array != nil && !wants(s.Value):
		if s.Value != nil || tr.scope.HasCall(e) || !hasConstantLength(tr.scope.Info.TypeOf(e)) {
			tr.emit.Read(tr.order.Full(e))
		}
		return sequence{count: tr.f.Int(array.Len())}
	case array != nil:
		x := tr.order.Full(e)
		if syntax.Is[*types.Pointer](t) {
			x = tr.emit.Deref(x)
		} else if !x.InMemory() || !x.Fixed && !x.Fresh && tr.mayWrite(s) {
			x = tr.emit.Spill(x)
		}
		if array.Len() > 0 || !syntax.Is[*types.Pointer](t) {
			x = operand.Operand{Type: x.Type, Mode: operand.AtRef, Value: tr.emit.Address(x), Fixed: x.Fixed}
		}
		return sequence{count: tr.f.Int(array.Len()), elems: x}
	}
	tr.emit.At(e.Pos())
	tr.scope.CoreType(t)
	x := tr.emit.Read(tr.order.Full(e))
	if syntax.IsBasic(t, types.IsInteger) {
		if count := tr.emit.Load(x); wants(s.Key) && !types.IsInterface(tr.scope.TypeOf(s.Key)) && count.Type().Kind() != tr.scope.CoreType(tr.scope.TypeOf(s.Key)).Kind() {
			return sequence{count: tr.f.Convert(tr.scope.CoreType(tr.scope.TypeOf(s.Key)), count), counter: tr.scope.TypeOf(s.Key)}
		}
		return sequence{count: tr.emit.Load(x), counter: t}
	}
	return sequence{count: tr.f.Len(tr.emit.Load(x)), elems: x, runes: syntax.IsBasic(t, types.IsString) && !bytes}
}

// hasConstantLength reports whether t is an array or points to one. A type parameter is neither, whatever it stands for.
func hasConstantLength(t types.Type) bool {
	return syntax.Is[*types.Array](t) || syntax.Is[*types.Pointer](t) && syntax.Is[*types.Array](syntax.Elem(t))
}

// mayWrite reports whether a loop may write to memory, so that it needs its own copy of an array.
func (tr *translator) mayWrite(s *ast.RangeStmt) (found bool) {
	writes := func(targets ...ast.Expr) {
		for _, target := range targets {
			id, plain := target.(*ast.Ident)
			v := syntax.Variable(tr.scope.Info, target)
			found = found || target != nil && (!plain || v != nil && tr.scope.Info.Defs[id] == nil && (tr.scope.Usage.Of(v).Shared() || !syntax.Is[*types.Basic](v.Type())))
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
			found = found || tr.scope.HasCall(n)
		}
		return !found
	})
	return found
}

// decodeRune returns the rune at s[i] and the place of the next one.
func (tr *translator) decodeRune(s operand.Operand, i build.Value) (operand.Operand, build.Value) {
	f, text := tr.f, tr.emit.Load(s)
	first := f.LoadAt(text, i)
	r, after := f.Var("", f.Convert(core.I32, first)), f.Var("", f.Add(i, f.Int(1)))
	wide, done := f.NewBlock(), f.NewBlock()
	f.BranchLikely(f.Lt(first, f.Const(core.U8, utf8.RuneSelf)), done, wide)
	f.Start(wide)
	rest := operand.Of(types.Typ[types.String], f.Reslice(text, i, f.Len(text)))
	results := tr.exprs.CallLibrary("unicode/utf8", "DecodeRuneInString", rest)
	f.Set(r, tr.emit.Load(results[0]))
	f.Set(after, f.Add(i, tr.emit.Load(results[1])))
	f.Start(done)
	return operand.Of(types.Typ[types.Rune], f.Get(r)), f.Get(after)
}
