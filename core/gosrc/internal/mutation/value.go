package mutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// A value is the nodes whose references an expression may hold, and its type, which may be nil.
type value struct {
	nodes []node
	typ   types.Type
	pos   token.Pos
}

func (a *Analysis) value(e ast.Expr) value { return value{a.holders(e), a.info.TypeOf(e), e.Pos()} }

// holders returns the nodes whose references e may hold.
func (a *Analysis) holders(e ast.Expr) []node {
	if e == nil || !a.refs.In(a.info.TypeOf(e)) {
		return nil
	}
	if v := syntax.Variable(a.info, e); v != nil {
		return []node{v.Origin()}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if selected := a.holder(e); selected != nil {
			return append(a.along(e), selected)
		}
		return a.along(e)
	case *ast.IndexExpr:
		return append(a.holders(e.X), elements)
	case *ast.StarExpr:
		return append(a.holders(e.X), elements)
	case *ast.SliceExpr:
		if syntax.MayBeArray(a.info.TypeOf(e.X)) {
			return append(a.holders(e.X), a.memory(e.X)...)
		}
		return a.holders(e.X)
	case *ast.UnaryExpr:
		return a.memory(e.X)
	case *ast.CallExpr:
		return a.results(e)
	}
	return nil
}

func (a *Analysis) field(s *types.Struct, i int) node {
	if a.shapes[s] == "" {
		var names strings.Builder
		for f := range s.Fields() {
			names.WriteString(f.Name() + " ")
		}
		a.shapes[s] = names.String()
	}
	return field{a.shapes[s], i, s.Field(i).Embedded()}
}

// selected returns the embedded fields on a selector's way, and the field that it ends in, if any.
func (a *Analysis) selected(e *ast.SelectorExpr) (embedded []node, last node) {
	sel := a.info.Selections[e]
	if sel == nil {
		return nil, nil
	}
	t, path := sel.Recv(), sel.Index()
	if sel.Kind() != types.FieldVal {
		path = path[:len(path)-1]
	}
	for _, i := range path {
		if p, ok := t.Underlying().(*types.Pointer); ok {
			t = p.Elem()
		}
		if s, ok := t.Underlying().(*types.Struct); ok {
			t, embedded = s.Field(i).Type(), append(embedded, a.field(s, i))
		}
	}
	if n := len(embedded); n > 0 && sel.Kind() == types.FieldVal {
		return embedded[:n-1], embedded[n-1]
	}
	return embedded, nil
}

// along returns the holders of a selector's operand, and of the embedded fields on its way.
func (a *Analysis) along(e *ast.SelectorExpr) []node {
	embedded, _ := a.selected(e)
	return append(a.holders(e.X), embedded...)
}

// memory returns the nodes that may refer to the memory that a place is in.
func (a *Analysis) memory(place ast.Expr) []node {
	var nodes []node
	for ; place != nil; place = syntax.Container(a.info, place) {
		place = ast.Unparen(place)
		if v := syntax.Variable(a.info, place); v != nil && syntax.IsGlobal(v) {
			return append(nodes, addressOf{v})
		}
		switch e := place.(type) {
		case *ast.SelectorExpr:
			if syntax.Container(a.info, e) == nil {
				nodes = append(nodes, a.along(e)...)
			}
		case *ast.IndexExpr:
			if !syntax.Is[*types.Array](a.info.TypeOf(e.X)) {
				nodes = append(nodes, a.holders(e.X)...)
			}
		case *ast.StarExpr:
			nodes = append(nodes, a.holders(e.X)...)
		}
	}
	return nodes
}

func isUnknown(t types.Type) bool { return t == nil || t.Underlying() == types.Typ[types.Invalid] }

func isTypeParam(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

// give passes a value to a node of type t. What goes into an interface is out of sight.
func (a *Analysis) give(v value, t types.Type, to node) {
	if isUnknown(t) || syntax.Is[*types.Interface](t) && !isTypeParam(t) || t.Underlying() == types.Typ[types.UnsafePointer] {
		a.escape(v)
	} else if to != nil && a.refs.In(t) {
		a.flow(v.nodes, to)
	} else if sig, ok := t.Underlying().(*types.Signature); ok && v.pos.IsValid() && isUnknown(v.typ) {
		a.callsOut(v.pos, sig)
	}
}

// escape marks a value and all that it leads to. A function may be called, and may hand things to its callbacks.
func (a *Analysis) escape(v value) {
	cause := Cause{Pos: v.pos, Kind: Escaped}
	a.mark(a.reachable(v), cause)
	if syntax.Is[*types.Signature](v.typ) {
		a.mark([]node{dynamicResults}, cause)
		for p := range v.typ.Underlying().(*types.Signature).Params().Variables() {
			if callback, ok := p.Type().Underlying().(*types.Signature); ok {
				a.callsOut(v.pos, callback)
			}
		}
	}
}

// reachable returns the nodes of a value, and of whatever may be stored in the memory that it refers to.
func (a *Analysis) reachable(v value) []node {
	nodes, seen := slices.Clip(v.nodes), map[types.Type]bool{}
	var within func(types.Type)
	within = func(t types.Type) {
		if t == nil || seen[t] || !a.refs.In(t) {
			return
		}
		seen[t] = true
		if isTypeParam(t) {
			nodes = append(nodes, elements, everyField)
		}
		switch t := t.Underlying().(type) {
		case *types.Struct:
			for i := range t.NumFields() {
				if f := t.Field(i); a.refs.In(f.Type()) {
					nodes = append(nodes, a.field(t, i))
					within(f.Type())
				}
			}
		case interface{ Elem() types.Type }:
			if a.refs.In(t.Elem()) && !syntax.Is[*types.Struct](t.Elem()) {
				nodes = append(nodes, elements)
			}
			within(t.Elem())
		}
	}
	within(v.typ)
	return nodes
}

// putInMemory records that a value may be read back through any pointer or index.
func (a *Analysis) putInMemory(v value, t types.Type) {
	if syntax.Is[*types.Struct](t) {
		s := t.Underlying().(*types.Struct)
		for i := range s.NumFields() {
			if a.refs.In(s.Field(i).Type()) {
				a.flow(v.nodes, a.field(s, i))
			}
		}
		return
	}
	a.give(v, t, elements)
	if isTypeParam(t) {
		a.mark(v.nodes, Cause{Pos: v.pos, Kind: Escaped}) // It may be a struct of fields that are not known here.
	}
}
