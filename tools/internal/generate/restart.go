package generate

import (
	"go/ast"
	"go/token"
	"slices"
)

// A VM may jump in its guest by starting its loop again, from inside it or from just after it:
//
//	loop:
//		for ; pc < len(code); pc++ { ... pc = target; goto loop ... break loop ... }
//		if len(choices) > 0 { pc = backtrack(); goto loop }
//		return
//
// Such a goto ends the iteration, without the post statement. The statements from the loop to the last of them are
// its tail, and part of each iteration that breaks. Otherwise no guest loop would be a cycle of iterations.

// findLabel finds the loop's label, if it has one, and its tail.
func (l *loop) findLabel() {
	ast.PreorderStack(l.entry.decl.Body, nil, func(n ast.Node, around []ast.Node) bool {
		labeled, ok := n.(*ast.LabeledStmt)
		if !ok || labeled.Stmt != l.stmt {
			return true
		}
		l.label = l.pkg.Info.Defs[labeled.Label]
		if block, ok := around[len(around)-1].(*ast.BlockStmt); ok {
			l.tail = l.tailOf(block.List[slices.Index(block.List, ast.Stmt(labeled))+1:])
		}
		return false
	})
}

// restarts reports whether a node is a goto that begins the next iteration.
func (l *loop) restarts(n ast.Node) bool {
	branch, ok := n.(*ast.BranchStmt)
	return ok && branch.Tok == token.GOTO && l.stmt.Init == nil && l.isLabel(branch.Label)
}

func (l *loop) isLabel(name *ast.Ident) bool {
	return name != nil && l.pkg.Info.Uses[name] == l.label
}

// tailOf returns the tail among the statements that follow the loop.
func (l *loop) tailOf(following []ast.Stmt) (tail []ast.Stmt) {
	for i, s := range following {
		if !canBeInTail(s) {
			break
		}
		conditional, isIf := s.(*ast.IfStmt)
		// The copy gets a label after the tail, which must not take the place of a function's terminating statement.
		mayEnd := i+1 < len(following) || isIf && conditional.Else == nil || l.restarts(s)
		if mayEnd && slices.ContainsFunc(slices.Collect(ast.Preorder(s)), l.restarts) {
			tail = following[:i+1]
		}
	}
	return tail
}

// canBeInTail reports whether a goto may pass a statement, and whether it means the same inside the loop as after it.
func canBeInTail(s ast.Stmt) bool {
	assignment, _ := s.(*ast.AssignStmt)
	if _, declares := s.(*ast.DeclStmt); declares || assignment != nil && assignment.Tok == token.DEFINE {
		return false
	}
	for n := range ast.Preorder(s) {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.LabeledStmt, *ast.DeferStmt:
			return false
		case *ast.BranchStmt:
			if n.Label == nil {
				return false
			}
		}
	}
	return true
}

// passesTail reports whether the loop has a tail that may run to its end.
func (l *loop) passesTail() bool { return len(l.tail) > 0 && !l.restarts(l.tail[len(l.tail)-1]) }

// tailCode returns the end of the step function.
func (l *loop) tailCode() (code string) {
	for _, s := range l.tail {
		code += l.lineOf(s.Pos()) + l.copy(l.edits, s)
	}
	if l.passesTail() {
		code += ownLine + l.exit("goto "+l.name+"After") + "\n"
	}
	return code
}

// labelAfterTail returns the edit that gives that exit its label in a copy of the entry, if it has the exit.
func (l *loop) labelAfterTail() []edit {
	if !l.passesTail() {
		return nil
	}
	end := l.tail[len(l.tail)-1].End()
	return []edit{{end, end, "\n" + l.name + "After:" + l.lineOf(end)}}
}
