// Package stmt translates the statements of a function's body.
// A Caller is the code around a body: it links the body's names, and takes its results.
package stmt

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/expr"
	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/local"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/order"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

type Caller interface {
	expr.Linker
	// Return leaves the body.
	Return(results []operand.Operand)
}

// A translator emits the statements of one body.
type translator struct {
	scope    *typed.Scope
	f        *build.Func
	emit     *operand.Emitter
	locals   *local.Variables
	order    *order.Hoister
	exprs    *expr.Translator
	caller   Caller
	refusals *refusal.List
	omitted  map[ast.Stmt]string

	labels    map[string]build.Block
	targets   []target        // the enclosing loops and switches
	next      build.Block     // the clause that a fallthrough enters
	postponed []*ast.CallExpr // of the defer statements so far
}

// A target is a statement that break, and perhaps continue, can leave.
type target struct {
	label       string
	done, again build.Block
}

// Body translates the function of emit's scope, given what it captures and its arguments.
func Body(emit *operand.Emitter, caller Caller, tables expr.Tables, env []build.Value, args []operand.Operand) {
	sc, fn := emit.Scope, emit.Scope.Fn
	if fn.Node == fn.Decl && !sc.RequireValid(tables.Refusals) {
		return
	}
	tr := &translator{
		scope: sc, f: emit.Func, emit: emit, locals: local.New(emit, tables.Refusals),
		caller: caller, refusals: tables.Refusals, omitted: tables.Omitted, labels: map[string]build.Block{},
	}
	tr.exprs, tr.order = expr.New(emit, tr.locals, caller, tables)
	sc.Usage.Survey(fn.Src, fn.Decl)
	emit.At(fn.Node.Pos())
	tr.locals.BindCaptures(env)
	for i, v := range fn.Params {
		if args[i].Type != nil { // Otherwise its type has been refused.
			tr.locals.Define(v, args[i])
		}
	}
	for v := range fn.Sig.Results().Variables() {
		if v.Name() != "" {
			sc.Usage.Add(v, usage.Assigned)
			tables.Refusals.Try(func() { tr.locals.DefineZero(v) })
		}
	}
	tr.stmts(fn.Body.List)
	if fn.Sig.Results().Len() == 0 {
		emit.At(fn.Body.Rbrace)
		tr.leave(nil)
	}
}

func (tr *translator) stmts(list []ast.Stmt) {
	lastLabel := -1
	for i, s := range list {
		if _, ok := s.(*ast.LabeledStmt); ok {
			lastLabel = i
		}
	}
	for i, s := range list {
		if i > lastLabel && tr.f.Ended() {
			return // Nothing reaches the rest.
		}
		tr.stmt(s, "")
	}
}

// stmt translates a statement, if there is one, which has the given label.
func (tr *translator) stmt(s ast.Stmt, label string) {
	if s == nil {
		return
	}
	depth := len(tr.targets)
	tr.emit.At(s.Pos())
	if message, ok := tr.omitted[s]; ok {
		if d, ok := s.(*ast.DeferStmt); ok && tr.canPostpone(d) {
			tr.postponed = append(tr.postponed, d.Call)
		} else {
			tr.f.Panic(message)
		}
		return
	}
	tr.refusals.TryStmt(s, func() { tr.translateStmt(s, label) })
	tr.targets = tr.targets[:depth]
}

func (tr *translator) translateStmt(s ast.Stmt, label string) {
	switch s := s.(type) {
	case *ast.BlockStmt:
		tr.stmts(s.List)
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			tr.exprs.Call(call)
		} else {
			tr.order.Full(s.X)
		}
	case *ast.DeclStmt:
		tr.declStmt(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		tr.assignStmt(s)
	case *ast.IncDecStmt:
		tr.incDec(s)
	case *ast.ReturnStmt:
		tr.returnStmt(s)
	case *ast.IfStmt:
		tr.ifStmt(s)
	case *ast.SwitchStmt:
		tr.switchStmt(s, label)
	case *ast.ForStmt:
		tr.forStmt(s, label)
	case *ast.RangeStmt:
		tr.rangeStmt(s, label)
	case *ast.LabeledStmt:
		block := tr.label(s.Label)
		tr.f.Start(block)
		tr.locals.AddKeys(s, block, s.Pos())
		tr.stmt(s.Stmt, s.Label.Name)
	case *ast.BranchStmt:
		tr.branchStmt(s)
	case *ast.DeferStmt:
		tr.scope.Refuse(s.Pos(), "defer", "make the call before each return; a panic reaches the caller as a trap")
	case *ast.GoStmt:
		tr.scope.Refuse(s.Pos(), "the go statement", refusal.HintThreads)
	case *ast.SendStmt:
		tr.emit.Runtime.InGo(tr.emit, heapop.ChannelOp("$0 <- $1"), tr.sendOperands(s)...)
	case *ast.SelectStmt:
		tr.selectStmt(s, label)
	case *ast.TypeSwitchStmt:
		tr.typeSwitch(s, label)
	}
}

func (tr *translator) label(name *ast.Ident) build.Block {
	if _, ok := tr.labels[name.Name]; !ok || name.Name == "_" {
		tr.labels[name.Name] = tr.f.NewBlock()
	}
	return tr.labels[name.Name]
}

func (tr *translator) branchStmt(s *ast.BranchStmt) {
	switch s.Tok {
	case token.GOTO:
		tr.f.Goto(tr.label(s.Label))
		return
	case token.FALLTHROUGH:
		tr.f.Goto(tr.next)
		return
	}
	for _, t := range slices.Backward(tr.targets) {
		to := t.done
		if s.Tok == token.CONTINUE {
			to = t.again
		}
		if to != (build.Block{}) && (s.Label == nil || s.Label.Name == t.label) {
			tr.f.Goto(to)
			return
		}
	}
}

func (tr *translator) returnStmt(s *ast.ReturnStmt) {
	results := make([]operand.Operand, tr.scope.Fn.Sig.Results().Len())
	if len(s.Results) == 0 {
		for i := range results {
			results[i] = tr.locals.Get(tr.scope.Fn.Sig.Results().At(i))
		}
	} else {
		tr.order.HoistAs(s.Results, func(i int) types.Type { return tr.scope.Fn.ResultTypes()[i] })
		results = tr.order.Operands(s.Results)
	}
	tr.emit.At(s.Pos())
	for i, t := range tr.scope.Fn.ResultTypes() {
		results[i] = tr.emit.Assignable(results[i], t)
	}
	if len(s.Results) > 0 {
		tr.assignSharedResults(results)
	}
	tr.leave(results)
}

// assignSharedResults sets the named results that a pointer or closure may show after the return.
func (tr *translator) assignSharedResults(results []operand.Operand) {
	for i := range results {
		if v := tr.scope.Fn.Sig.Results().At(i); tr.scope.Usage.Of(v).Shared() {
			for j := range results {
				results[j] = tr.emit.Settle(results[j])
			}
			tr.emit.Store(tr.locals.Get(v), results[i])
		}
	}
}

func (tr *translator) ifStmt(s *ast.IfStmt) {
	tr.stmt(s.Init, "")
	// As with a build tag, the arm that a constant rules out is not reached.
	if holds, known := tr.truth(s.Cond); known && holds {
		tr.stmt(s.Body, "")
		return
	} else if known {
		tr.stmt(s.Else, "")
		return
	}
	yes, no := tr.f.NewBlock(), tr.f.NewBlock()
	tr.exprs.Branch(s.Cond, yes, no)
	tr.f.Start(yes)
	tr.stmts(s.Body.List)
	if s.Else == nil {
		tr.f.Start(no)
		return
	}
	done := tr.f.NewBlock()
	tr.f.Goto(done)
	tr.f.Start(no)
	tr.stmt(s.Else, "")
	tr.f.Start(done)
}

// truth returns the value of a condition that constants decide, or a package-level flag that nothing sets.
func (tr *translator) truth(cond ast.Expr) (holds, known bool) {
	if v := tr.scope.Info.Types[cond].Value; v != nil && v.Kind() == constant.Bool {
		return constant.BoolVal(v), true
	}
	switch e := ast.Unparen(cond).(type) {
	case *ast.Ident:
		if v := syntax.Variable(tr.scope.Info, e); v != nil && syntax.IsGlobal(v) && tr.scope.Types.Mode != typemap.Linked {
			tr.refusals.Try(func() {
				flag := tr.emit.Read(tr.exprs.Expr(e)) // It is not known while init functions set it.
				holds, known = flag.Bits == 1, flag.Known
			})
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			holds, known = tr.truth(e.X)
			return !holds, known
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			holds, known = tr.truth(e.X)
			if known && holds == (e.Op == token.LAND) {
				return tr.truth(e.Y)
			}
		}
	}
	return holds, known
}

func (tr *translator) switchStmt(s *ast.SwitchStmt, label string) {
	tr.stmt(s.Init, "")
	bodies, done := tr.clauseBlocks(s.Body)
	otherwise := done
	for i, clause := range s.Body.List {
		if clause.(*ast.CaseClause).List == nil {
			otherwise = bodies[i]
		}
	}
	tr.refusals.Try(func() { tr.chooseClause(s, bodies, otherwise) })
	outer := tr.next
	tr.targets, bodies = append(tr.targets, target{label: label, done: done}), append(bodies, done)
	for i, clause := range s.Body.List {
		tr.f.Start(bodies[i])
		tr.next = bodies[i+1]
		tr.stmts(clause.(*ast.CaseClause).Body)
		tr.f.Goto(done)
	}
	tr.next = outer
	tr.f.Start(done)
}

// chooseClause jumps to the body of the first clause that matches.
func (tr *translator) chooseClause(s *ast.SwitchStmt, bodies []build.Block, otherwise build.Block) {
	var cases []ast.Expr
	var targets []build.Block
	for i, clause := range s.Body.List {
		for _, e := range clause.(*ast.CaseClause).List {
			cases, targets = append(cases, e), append(targets, bodies[i])
		}
	}
	constants := !slices.ContainsFunc(cases, func(e ast.Expr) bool { return tr.scope.Info.Types[e].Value == nil })
	var tag operand.Operand
	tr.order.Hoist(s.Tag)
	if s.Tag != nil && constants {
		tag = tr.emit.Settle(tr.exprs.Borrowed(s.Tag))
	} else if s.Tag != nil {
		tag = tr.emit.Settle(tr.exprs.Expr(s.Tag))
	}
	if s.Tag != nil && constants && syntax.IsBasic(tag.Type, types.IsInteger) {
		tr.jumpTable(tag, cases, targets, otherwise)
		return
	}
	for i, e := range cases {
		next := tr.f.NewBlock()
		if s.Tag == nil && !types.IsInterface(tr.scope.TypeOf(e)) {
			tr.exprs.Branch(e, targets[i], next)
		} else {
			tr.order.Hoist(e)
			x := tr.emit.Read(tr.exprs.Borrowed(e))
			tr.emit.At(e.Pos())
			if s.Tag == nil {
				tag = tr.emit.Scalar(types.Typ[types.Bool], 1)
			}
			tr.f.Branch(tr.exprs.Compare(token.EQL, cmp.Or(s.Tag, e), e, tag, x), targets[i], next)
		}
		tr.f.Start(next)
	}
	tr.f.Goto(otherwise)
}

func (tr *translator) jumpTable(tag operand.Operand, cases []ast.Expr, targets []build.Block, otherwise build.Block) {
	kind := tr.scope.CoreType(tag.Type).Kind()
	values, seen := make([]uint64, 0, len(cases)), make(map[uint64]bool, len(cases))
	for i, e := range cases {
		if bits := typemap.Bits(kind, tr.scope.Info.Types[e].Value); !seen[bits] {
			seen[bits], targets[len(values)] = true, targets[i]
			values = append(values, bits)
		}
	}
	tr.f.BranchTable(tr.emit.Load(tag), values, targets[:len(values)], otherwise)
}
