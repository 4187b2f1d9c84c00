package generate

import (
	"fmt"
	"strings"

	"github.com/residua/residua/core/support/library"
)

// translatedKernel returns a struct of the arguments and results, and a function that calls the original with one.
func (e *entry) translatedKernel(w *printer) string {
	names, vars := e.params()
	fields, call := "", e.call(stateName+".")
	for i, v := range vars {
		fields += names[i] + " " + w.typ(v.Type()) + "\n"
	}
	for i := range e.sig.Results().Len() {
		fields += fmt.Sprintf("%s%d %s\n", library.ResultPrefix, i, w.typ(e.sig.Results().At(i).Type()))
	}
	if results := e.resultFields(); results != nil {
		call = strings.Join(results, ", ") + " = " + call
	}
	return fmt.Sprintf("type %sState struct {\n%s}\n\nfunc %[1]sCall(%[3]s *%[1]sState) {%[4]s%s%s}\n\n", e.kernel, fields, stateName, w.lineOf(e.decl.Pos()), call, ownLine)
}

func (e *entry) declareKernel(w *printer) (decls, init string) {
	code := fmt.Sprintf("%sif !%s.Ready() {\n%s}\nresiduaCall := %[2]s.Begin()\n", e.header(w), e.kernel, e.forward())
	names, _ := e.params()
	for _, name := range names {
		code += fmt.Sprintf("residuaCall.State.%s = %[1]s\n", name)
	}
	run := e.kernel + ".Run(residuaCall)"
	if results := e.resultFields(); results != nil {
		run = stateName + " := " + run + "\nreturn " + strings.Join(results, ", ")
	}
	decls = fmt.Sprintf("%s%s\n}\n\nvar %s %s.Kernel[%[3]sState]\n\nvar _ = %[3]sCall\n\n", code, run, e.kernel, w.runtime())
	init = fmt.Sprintf("%s = %s.Kernel[%[1]sState]{Entry: %[3]s, FuncName: \"%[1]sCall\"}\n", e.kernel, w.runtime(), e.describe(w))
	return decls, init
}
