package generate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// outlinedPrefix begins the names of the functions that hold what cannot be translated of a step function.
const outlinedPrefix = "residuaInGo"

// outlineStatements returns the declarations of a file, with each of some statements moved into a function of its own.
// count is the number of such functions so far.
func (w *printer) outlineStatements(file *ast.File, refused []ast.Stmt, count *int) (decls string) {
	for _, decl := range file.Decls {
		if imports, ok := decl.(*ast.GenDecl); ok && imports.Tok == token.IMPORT {
			continue
		}
		var edits []edit
		moved := ""
		for _, s := range refused {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || s.Pos() < fn.Pos() || s.Pos() >= fn.End() {
				continue
			}
			r := &region{printer: w, nodes: movable(fn, w.culprit(fn, s))}
			from, to := r.nodes[0].Pos(), r.nodes[len(r.nodes)-1].End()
			if slices.ContainsFunc(edits, func(e edit) bool { return e.from < to && from < e.to }) {
				continue // If it is still in the way, the next round finds it.
			}
			*count++
			call, function := r.outline(fn, fmt.Sprint(outlinedPrefix, *count))
			edits, moved = append(edits, edit{from, to, call}), moved+function
		}
		decls += w.copy(edits, decl) + "\n\n" + moved
	}
	return decls
}

// culprit returns what to move for a statement that was refused. That is the declaration of any function
// literal that it uses through a variable. If it only calls what was moved before, it is the statement around it.
func (w *printer) culprit(fn *ast.FuncDecl, s ast.Stmt) ast.Node {
	used, wasMoved := map[types.Object]bool{}, false
	for n := range ast.Preorder(s) {
		if id, ok := n.(*ast.Ident); ok {
			used[w.pkg.Info.Uses[id]] = true
			wasMoved = wasMoved || strings.HasPrefix(id.Name, outlinedPrefix)
		}
	}
	var around, declaration ast.Node = s, nil
	for n := range ast.Preorder(fn.Body) {
		switch n := n.(type) {
		case *ast.Ident:
			obj := w.pkg.Info.Defs[n]
			if declaration == nil && obj != nil && used[obj] && n.Pos() < s.Pos() && w.holdsLiteral(fn, obj) {
				declaration = n
			}
		case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if wasMoved && n.Pos() < s.Pos() && s.End() <= n.End() {
				around = n
			}
		}
	}
	return cmp.Or(declaration, around)
}

// holdsLiteral reports whether a function literal is assigned to a variable.
func (w *printer) holdsLiteral(fn *ast.FuncDecl, v types.Object) bool {
	for n := range ast.Preorder(fn.Body) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for i, value := range n.Rhs {
				if id, ok := n.Lhs[i].(*ast.Ident); ok && w.pkg.Info.ObjectOf(id) == v && isLiteral(value) {
					return true
				}
			}
		case *ast.ValueSpec:
			for i, value := range n.Values {
				if w.pkg.Info.Defs[n.Names[i]] == v && isLiteral(value) {
					return true
				}
			}
		}
	}
	return false
}

// movable returns the statements that must move with s: the one of a list that holds it, and the rest of the list if that declares names.
func movable(fn *ast.FuncDecl, s ast.Node) (nodes []ast.Node) {
	var list []ast.Stmt
	for n := range ast.Preorder(fn.Body) {
		var statements []ast.Stmt
		switch n := n.(type) {
		case *ast.BlockStmt:
			statements = n.List
		case *ast.CaseClause:
			statements = n.Body
		case *ast.CommClause:
			statements = n.Body
		}
		for i, outer := range statements {
			if outer.Pos() <= s.Pos() && s.End() <= outer.End() && !isClause(outer) {
				list = statements[i:]
			}
		}
	}
	first := list[0]
	if labeled, ok := first.(*ast.LabeledStmt); ok && !canBeBroken(labeled.Stmt) {
		first = labeled.Stmt
	}
	nodes = []ast.Node{first}
	assignment, assigns := first.(*ast.AssignStmt)
	if _, declares := first.(*ast.DeclStmt); declares || assigns && assignment.Tok == token.DEFINE {
		for _, next := range list[1:] {
			if branch, ok := next.(*ast.BranchStmt); !ok || branch.Tok != token.FALLTHROUGH {
				nodes = append(nodes, next)
			}
		}
	}
	return nodes
}

func isClause(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}

func canBeBroken(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return true
	}
	return false
}

// outline returns the call that replaces the region within a step function, and the function that it calls.
func (r *region) outline(step *ast.FuncDecl, name string) (call, function string) {
	everywhere, inside := usesIn(r.pkg.Info, step.Body), usesIn(r.pkg.Info, r.nodes...)
	var params, args []string
	for _, obj := range r.free() {
		v, ok := obj.(*types.Var)
		if !ok {
			continue
		}
		shared := everywhere[v]&addressed != 0 || everywhere[v]&(captured|assigned) == captured|assigned
		if shared || inside[v]&assigned != 0 {
			params, args = append(params, v.Name()+" *"+r.typ(v.Type())), append(args, "&"+v.Name())
			r.rename(v, "(*"+v.Name()+")")
		} else {
			params, args = append(params, v.Name()+" "+r.typ(v.Type())), append(args, v.Name())
		}
	}
	r.walk(func(n ast.Node, around []ast.Node) {
		switch n := n.(type) {
		case *ast.ReturnStmt: // A step function returns only constants.
			r.redirect(n)
		case *ast.BranchStmt:
			if r.leaves(n, around) {
				r.redirect(n)
			}
		}
	})
	start, end := r.nodes[0].Pos(), r.nodes[len(r.nodes)-1].End()
	// The condition keeps the last statement from being unreachable, which go vet reports.
	body := r.withConstants(step, "if true {"+r.lineOf(start)+r.copy(r.edits, r.nodes...)+ownLine+"}\n")
	function = fmt.Sprintf("func %s(%s) int {\n%sreturn 0\n}\n\n", name, strings.Join(params, ", "), body)
	call = name + "(" + strings.Join(args, ", ") + ")"
	if len(r.exits) > 0 {
		call = "{" + r.lineOf(start) + "residuaLeft := " + call + "\n" + strings.TrimSpace(r.takeExits("residuaLeft")) + r.lineOf(end) + "}"
	} else if r.fset.Position(start).Line != r.fset.Position(end).Line {
		call = "{" + r.lineOf(start) + call + r.lineOf(end) + "}"
	}
	return call, function
}
