package mutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// A walker adds the edges and marks of the syntax that it visits.
type walker struct {
	*Analysis
	sig    *types.Signature  // of the function that it is in, if known
	called map[ast.Expr]bool // the expressions that are called, or are only part of a name
}

func (w *walker) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return w.inside(w.info.TypeOf(n.Name))
	case *ast.FuncLit:
		inner := w.inside(w.info.TypeOf(n))
		if inner.sig != nil && !w.called[n] {
			w.usedAsValue(inner.sig)
		}
		return inner
	case *ast.ValueSpec:
		w.valueSpec(n)
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			w.assign(target, w.nth(n.Rhs, i))
		}
	case *ast.IncDecStmt:
		w.assign(n.X, value{})
	case *ast.RangeStmt:
		for _, target := range []ast.Expr{n.Key, n.Value} {
			if target != nil {
				w.assign(target, value{w.ranged(n.X), w.info.TypeOf(target), n.Pos()})
			}
		}
	case *ast.ReturnStmt:
		w.returnStmt(n)
	case *ast.CaseClause:
		for _, e := range n.List {
			w.asserted(e)
		}
	case *ast.SendStmt:
		w.escape(w.value(n.Value))
	case ast.Expr:
		w.visitExpr(n)
	}
	return w
}

func (w *walker) visitExpr(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Ident:
		w.ident(e)
	case *ast.SelectorExpr:
		w.selector(e)
	case *ast.CallExpr:
		w.call(e)
	case *ast.CompositeLit:
		w.composite(e)
	case *ast.TypeAssertExpr:
		w.asserted(e.Type)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			w.lend(e.X)
		}
	case *ast.SliceExpr:
		if syntax.MayBeArray(w.info.TypeOf(e.X)) {
			w.lend(e.X)
		}
	case *ast.IndexExpr:
		if syntax.Is[*types.Map](w.info.TypeOf(e.X)) {
			w.escape(w.value(e.Index))
		}
	}
}

// asserted records that a value of some type comes out of an interface, so whatever is stored in it is out of sight.
func (w *walker) asserted(e ast.Expr) {
	if tv := w.info.Types[e]; tv.IsType() {
		w.escape(value{typ: tv.Type, pos: e.Pos()})
	}
}

func (w *walker) inside(t types.Type) *walker {
	sig, _ := t.(*types.Signature)
	return &walker{w.Analysis, sig, w.called}
}

func (w *walker) ranged(e ast.Expr) []node {
	if t := w.info.TypeOf(e); syntax.Is[*types.Signature](t) {
		return []node{dynamicArgs}
	} else if isTypeParam(t) {
		return append(w.holders(e), elements, dynamicArgs)
	}
	return append(w.holders(e), elements)
}

// nth returns value i of a list, which may be one expression with several values.
func (a *Analysis) nth(list []ast.Expr, i int) value {
	if len(list) == 0 {
		return value{}
	}
	v := a.value(list[min(i, len(list)-1)])
	if tuple, ok := v.typ.(*types.Tuple); ok && i < tuple.Len() {
		v.typ = tuple.At(i).Type()
		if !a.refs.In(v.typ) {
			v.nodes = nil
		}
	}
	return v
}

func (w *walker) valueSpec(spec *ast.ValueSpec) {
	for i, name := range spec.Names {
		if v := syntax.Variable(w.info, name); v != nil {
			w.give(w.nth(spec.Values, i), v.Type(), v)
			if first := syntax.Variable(w.info, spec.Names[0]); len(spec.Values) == 1 && i > 0 && first != nil {
				w.flow([]node{first}, v) // The results of one call may share memory.
				w.flow([]node{v}, first)
			}
		}
	}
}

func (w *walker) assign(target ast.Expr, v value) {
	target = ast.Unparen(target)
	if id, ok := target.(*ast.Ident); ok && id.Name == "_" {
		return
	}
	w.write(w.memory(target), w.info.TypeOf(target), target.Pos())
	if holder := w.holder(target); holder != nil {
		w.give(v, w.info.TypeOf(target), holder)
	} else {
		w.putInMemory(v, w.info.TypeOf(target))
	}
}

// write records that a value of type t is written through some nodes.
func (w *walker) write(through []node, t types.Type, pos token.Pos) {
	w.mark(through, Cause{Pos: pos})
	if w.refs.In(t) {
		w.stores = append(w.stores, through...)
	}
}

// holder returns the variable or field that a place is, or nil.
func (a *Analysis) holder(place ast.Expr) node {
	if v := syntax.Variable(a.info, place); v != nil {
		return v.Origin()
	}
	if sel, ok := ast.Unparen(place).(*ast.SelectorExpr); ok {
		_, last := a.selected(sel)
		return last
	}
	return nil
}

// lend records that a place may from now on be read and written through a pointer.
func (w *walker) lend(place ast.Expr) {
	v := w.value(place)
	if holder := w.holder(place); holder != nil && w.refs.In(v.typ) && !syntax.Is[*types.Struct](v.typ) {
		w.flow([]node{elements}, holder)
	}
	w.putInMemory(v, v.typ)
}

func (w *walker) returnStmt(s *ast.ReturnStmt) {
	if w.sig == nil || w.sig.Results().Len() < len(s.Results) {
		for _, e := range s.Results {
			w.escape(w.value(e))
		}
		return
	}
	for i := range w.sig.Results().Len() {
		result := w.sig.Results().At(i)
		w.give(w.nth(s.Results, i), result.Type(), result)
	}
}

func (w *walker) composite(e *ast.CompositeLit) {
	var fields *types.Struct
	var elem types.Type
	if t := w.info.TypeOf(e); t != nil {
		if p, ok := t.Underlying().(*types.Pointer); ok {
			t = p.Elem()
		}
		switch t := t.Underlying().(type) {
		case *types.Struct:
			fields = t
		case interface{ Elem() types.Type }:
			elem = t.Elem()
		}
	}
	for i, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
			if fields == nil {
				w.escape(w.value(pair.Key))
			} else {
				i = slices.IndexFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return f == w.info.Uses[syntax.Name(pair.Key)] })
			}
		}
		if fields != nil && 0 <= i && i < fields.NumFields() {
			w.give(w.value(element), fields.Field(i).Type(), w.field(fields, i))
		} else {
			w.putInMemory(w.value(element), elem)
		}
	}
}

func (w *walker) ident(id *ast.Ident) {
	_, declares := w.info.Defs[id]
	switch obj := w.info.Uses[id].(type) {
	case *types.Func:
		if !w.called[id] {
			w.funcAsValue(obj, id.Pos())
		}
	case nil:
		// The type checker gave up before it came to this name.
		if v, ok := w.pkg.Scope().Lookup(id.Name).(*types.Var); ok && !declares && !w.called[id] {
			w.mark([]node{addressOf{v}}, Cause{Pos: id.Pos(), Kind: Escaped})
		}
	}
}

func (w *walker) selector(e *ast.SelectorExpr) {
	sel := w.info.Selections[e]
	switch {
	case sel != nil && sel.Kind() != types.FieldVal:
		w.receiver(e, sel)
	case sel != nil || w.info.Uses[e.Sel] != nil:
	case syntax.ImportPath(w.info, e) != "":
		w.called[e.Sel] = true
	default: // an unknown field or method
		w.called[e.Sel] = true
		w.escape(w.value(e.X))
		w.mark(w.memory(e.X), Cause{Pos: e.Pos(), Kind: Escaped})
	}
}

// receiver passes the operand of a selector to the methods that it may select, with what is loaded
// on the way: embedded fields, and the target of a pointer. A method expression has only the latter.
func (w *walker) receiver(e *ast.SelectorExpr, sel *types.Selection) {
	v := value{w.along(e), sel.Recv(), e.Pos()}
	if syntax.TakesAddress(sel) {
		w.lend(e.X)
		v.nodes = w.memory(e.X)
		if len(sel.Index()) > 1 || syntax.IsPointer(sel.Recv()) {
			v.nodes = append(v.nodes, w.along(e)...)
		}
	}
	method := sel.Obj().(*types.Func)
	if isAbstract(method) {
		v.nodes = append(v.nodes, everyEmbedded)
	}
	for _, fn := range w.targets(method) {
		recv, v := fn.Signature().Recv(), v
		if (sel.Indirect() || isAbstract(method)) && !syntax.IsPointer(recv.Type()) && !syntax.Is[*types.Struct](recv.Type()) {
			v.nodes = append(slices.Clip(v.nodes), elements)
		}
		if w.visible(fn) {
			w.give(v, recv.Type(), recv)
		} else if w.refs.In(recv.Type()) && !isAbstract(fn) {
			w.escape(v)
		}
	}
}
