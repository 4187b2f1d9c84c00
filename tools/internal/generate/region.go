package generate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A region is code that is to move into a function of its own, which returns 0 if it
// runs to its end and otherwise the number of the exit that its caller is to take.
type region struct {
	*printer
	nodes []ast.Node
	exits []string // the statements of exits 1, 2 and so on
	edits []edit
}

func (r *region) holds(pos token.Pos) bool {
	return slices.ContainsFunc(r.nodes, func(n ast.Node) bool { return n.Pos() <= pos && pos < n.End() })
}

// exit returns the statement that leaves the region for its caller to carry out another.
func (r *region) exit(statement string) string {
	if !slices.Contains(r.exits, statement) {
		r.exits = append(r.exits, statement)
	}
	return fmt.Sprint("return ", 1+slices.Index(r.exits, statement))
}

// takeExits returns the code with which the caller takes the exit whose number is in a variable.
func (r *region) takeExits(variable string) (code string) {
	for i, statement := range r.exits {
		code += fmt.Sprintf("if %s == %d {\n%s\n}\n", variable, i+1, statement)
	}
	return code
}

// walk visits the nodes of the region outside function literals, each with those around it in the region.
func (r *region) walk(visit func(n ast.Node, around []ast.Node)) {
	for _, root := range r.nodes {
		ast.PreorderStack(root, nil, func(n ast.Node, around []ast.Node) bool {
			if !isLiteral(n) {
				visit(n, around)
			}
			return !isLiteral(n)
		})
	}
}

func isLiteral(n ast.Node) bool {
	_, ok := n.(*ast.FuncLit)
	return ok
}

// leaves reports whether a branch goes to a statement outside the region.
func (r *region) leaves(branch *ast.BranchStmt, around []ast.Node) bool {
	if branch.Label != nil {
		return !r.holds(r.pkg.Info.Uses[branch.Label].Pos())
	}
	return branch.Tok != token.FALLTHROUGH && !slices.ContainsFunc(around, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return true
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			return branch.Tok == token.BREAK
		}
		return false
	})
}

// redirect makes an exit of a statement that needs no values from the region.
func (r *region) redirect(s ast.Stmt) {
	r.edits = append(r.edits, edit{s.Pos(), s.End(), r.exit(r.text(s.Pos(), s.End()))})
}

// free returns the local names that the region uses but does not declare, in order of declaration.
func (r *region) free() (objects []types.Object) {
	for _, root := range r.nodes {
		for n := range ast.Preorder(root) {
			id, _ := n.(*ast.Ident)
			if obj := r.pkg.Info.Uses[id]; isLocal(obj) && !r.holds(obj.Pos()) && !slices.Contains(objects, obj) {
				objects = append(objects, obj)
			}
		}
	}
	slices.SortFunc(objects, func(a, b types.Object) int { return int(a.Pos() - b.Pos()) })
	return objects
}

func isLocal(obj types.Object) bool {
	switch obj.(type) {
	case *types.Var, *types.Const, *types.TypeName:
		return obj.Pkg() != nil && obj.Parent() != nil && obj.Parent() != obj.Pkg().Scope()
	}
	return false
}

// rename has each use of a variable in the region replaced by an expression.
func (r *region) rename(v *types.Var, expression string) {
	for _, root := range r.nodes {
		for n := range ast.Preorder(root) {
			if id, ok := n.(*ast.Ident); ok && r.pkg.Info.Uses[id] == v {
				r.edits = append(r.edits, edit{id.Pos(), id.End(), expression})
			}
		}
	}
}

// A use is what some code does with a variable, besides reading it.
type use uint8

const (
	assigned  use = 1 << iota // it or a part of it
	addressed                 // by &, by slicing or by a method
	captured                  // by a function literal that may run at any time
	deferred                  // by a function literal that is deferred where it stands
)

// usesIn returns the uses of variables within some nodes.
func usesIn(info *types.Info, nodes ...ast.Node) map[*types.Var]use {
	uses := map[*types.Var]use{}
	mark := func(e ast.Expr, u use) {
		if v := outermost(info, e); v != nil {
			uses[v] |= u
		}
	}
	for _, root := range nodes {
		ast.PreorderStack(root, nil, func(n ast.Node, around []ast.Node) bool {
			switch n := n.(type) {
			case *ast.AssignStmt:
				for _, target := range n.Lhs {
					mark(target, assigned)
				}
			case *ast.IncDecStmt:
				mark(n.X, assigned)
			case *ast.RangeStmt:
				mark(n.Key, assigned)
				mark(n.Value, assigned)
			case *ast.UnaryExpr:
				if n.Op == token.AND {
					mark(n.X, addressed)
				}
			case *ast.SliceExpr:
				if is[*types.Array](info.TypeOf(n.X)) {
					mark(n.X, addressed)
				}
			case *ast.SelectorExpr:
				if takesAddress(info.Selections[n]) {
					mark(n.X, addressed)
				}
			case *ast.Ident:
				if v, ok := info.Uses[n].(*types.Var); ok {
					uses[v] |= capture(v, around)
				}
			}
			return true
		})
	}
	return uses
}

// capture returns how the function literals around a use of v capture it, if they do.
func capture(v *types.Var, around []ast.Node) use {
	for i, n := range around {
		if literal, ok := n.(*ast.FuncLit); ok && v.Pos() < literal.Pos() {
			if i >= 2 {
				if d, ok := around[i-2].(*ast.DeferStmt); ok && d.Call.Fun == literal {
					return deferred
				}
			}
			return captured
		}
	}
	return 0
}

func takesAddress(sel *types.Selection) bool {
	return sel != nil && sel.Kind() == types.MethodVal && !is[*types.Pointer](sel.Recv()) &&
		is[*types.Pointer](sel.Obj().(*types.Func).Signature().Recv().Type())
}

// outermost returns the variable that a place is, or is a field or element of.
func outermost(info *types.Info, e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := info.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		if sel := info.Selections[e]; sel != nil && !sel.Indirect() {
			return outermost(info, e.X)
		}
	case *ast.IndexExpr:
		if is[*types.Array](info.TypeOf(e.X)) {
			return outermost(info, e.X)
		}
	}
	return nil
}

func is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}
