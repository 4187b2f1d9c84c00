package generate

import (
	"fmt"
	"go/ast"
	"strings"
)

// A VM may call its entry again for each call in the guest. A trace that comes to such a call
// follows the entry's twin: its body, with each keyed loop as calls of the step function.
//
//	func twin(vm *VM) {
//		prologue
//		for state := (&state{vm, pc}); step(state) == 0; {}
//		epilogue
//	}
//
// The tracer knows the step function, and makes its keys constants. Nothing ever runs the twin itself.

func (e *entry) twinName() string { return e.loops[0].name + "Twin" }

func (e *entry) twin(w *printer) string {
	names, vars := e.params()
	for i, v := range vars {
		names[i] += " " + w.typ(v.Type())
	}
	body := e.decl.Body
	edits := []edit{{body.Lbrace, body.Lbrace + 1, "{" + w.lineOf(body.Lbrace)}}
	for _, l := range e.loops {
		edits = append(edits, l.asSteps()...)
	}
	return fmt.Sprintf("func %s(%s) (%s) %s%s\n", e.twinName(), strings.Join(names, ", "), e.results(w), w.copy(edits, body), ownLine)
}

// asSteps returns the edits that leave of a loop only its init statement, and a body that steps it to its end.
func (l *loop) asSteps() []edit {
	edits := l.labelAfterTail()
	for _, n := range []ast.Node{l.stmt.Cond, l.stmt.Post} {
		if n != nil {
			edits = append(edits, edit{n.Pos(), n.End(), ""})
		}
	}
	code := "{" + l.lineOf(l.stmt.Pos()) + l.newState()
	code += fmt.Sprintf("residuaLeft := 0\nfor residuaLeft == 0 {\nresiduaLeft = %sStep(%s)\n}\n", l.name, stateName)
	code += l.restore(func(v variable) bool { return v.changes }) + l.takeExits("residuaLeft")
	// No run comes here. But a label must be used, and go vet must not find the tail unreachable.
	if len(l.tail) > 0 {
		code += "break " + l.label.Name()
	} else if l.label != nil {
		code += "continue " + l.label.Name()
	}
	return append(edits, edit{l.stmt.Body.Pos(), l.stmt.Body.End(), code + l.lineOf(l.stmt.Body.Rbrace) + "}"})
}
