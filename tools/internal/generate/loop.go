package generate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/core/support/library"
)

// A loop is a keyed loop, of which one iteration is outlined. From
//
//	for pc := 0; pc < len(code); pc++ { if code[pc] == 0 { return x }; x++ }
//
// come a struct of the variables pc, code and x with a field for the result, and the function
//
//	func step(s *state) int {
//		for done := false; ; done = true {       // so that continue keeps its meaning
//			if done { s.pc++; return 0 }
//			if !(s.pc < len(s.code)) { return 1 } // break
//			if s.code[s.pc] == 0 { s.result0 = s.x; return 2 }
//			s.x++
//		}
//	}
//
// The entry's copy keeps the loop, and hands its variables over now and then.
type loop struct {
	region
	entry     *entry
	name      string // which begins the names of its declarations
	stmt      *ast.ForStmt
	keys      []key
	variables []variable
	results   []string     // the fields that hold the values of a return statement
	label     types.Object // of the loop, or nil
	usesLabel bool         // whether the step function does
	tail      []ast.Stmt   // see restart.go
}

// A variable is one that the loop shares with the rest of its function.
type variable struct {
	*types.Var
	byPointer bool // other code may use it while the loop runs, so it stays where it is
	changes   bool // in the loop
	onPanic   bool // a deferred function or the caller may see it after a panic
}

const stateName = "residuaState"

// field returns the expression for a variable in a state.
func (v variable) field() string {
	if v.byPointer {
		return "(*" + stateName + "." + v.Name() + ")"
	}
	return stateName + "." + v.Name()
}

// An obstacle is the reason that something stays in Go.
type obstacle struct {
	pos    token.Pos
	reason string
}

func (o *obstacle) Error() string { return o.reason }

func (w *printer) outlineLoop(e *entry, name string, stmt *ast.ForStmt, keys []key) (*loop, *obstacle) {
	l := &loop{region: region{printer: w}, entry: e, name: name, stmt: stmt, keys: keys}
	for _, n := range []ast.Node{stmt.Cond, stmt.Post, stmt.Body} {
		if n != nil {
			l.nodes = append(l.nodes, n)
		}
	}
	l.findLabel()
	for _, s := range l.tail {
		l.nodes = append(l.nodes, s)
	}
	if o := l.findVariables(); o != nil {
		return nil, o
	}
	if stmt.Cond != nil {
		l.breakOut()
	}
	return l, l.findExits()
}

// breakOut returns what stands for a break in the step function.
func (l *loop) breakOut() string {
	if len(l.tail) > 0 {
		return "break"
	}
	return l.exit("break")
}

func (l *loop) findVariables() *obstacle {
	objects := l.free()
	for _, k := range l.keys {
		if isLocal(k.root) && !slices.Contains(objects, types.Object(k.root)) {
			objects = append(objects, k.root)
		}
	}
	everywhere, inside := usesIn(l.pkg.Info, l.entry.decl.Body), usesIn(l.pkg.Info, l.nodes...)
	defers := false
	for n := range ast.Preorder(l.entry.decl.Body) {
		_, isDefer := n.(*ast.DeferStmt)
		defers = defers || isDefer
	}
	for _, obj := range objects {
		switch obj := obj.(type) {
		case *types.TypeName:
			return &obstacle{obj.Pos(), "the loop uses the type " + obj.Name() + ", which is not declared at package level"}
		case *types.Var:
			u := everywhere[obj]
			changes := u&assigned != 0 || obj.Kind() == types.ResultVar
			v := variable{Var: obj, byPointer: u&addressed != 0 || u&captured != 0 && changes}
			v.changes = inside[obj]&assigned != 0 && !v.byPointer
			v.onPanic = v.changes && (u&deferred != 0 || defers && obj.Kind() == types.ResultVar)
			if v.byPointer && obj.Pos() > l.stmt.Pos() {
				return &obstacle{obj.Pos(), "each iteration has a variable " + obj.Name() + " of its own, which may outlive it"}
			}
			l.variables = append(l.variables, v)
			l.rename(obj, v.field())
		}
	}
	return nil
}

func (l *loop) findExits() (o *obstacle) {
	l.walk(func(n ast.Node, around []ast.Node) {
		switch n := n.(type) {
		case *ast.DeferStmt:
			o = &obstacle{n.Pos(), "the loop defers a call"}
		case *ast.ReturnStmt:
			l.redirectReturn(n)
		case *ast.BranchStmt:
			switch {
			case !l.leaves(n, around), n.Tok == token.CONTINUE && n.Label == nil:
			case l.restarts(n):
				l.edits = append(l.edits, edit{n.Pos(), n.End(), "return 0"})
			case n.Tok == token.BREAK && n.Label == nil && len(l.tail) > 0:
			case l.isLabel(n.Label) && (n.Tok == token.CONTINUE || n.Tok == token.BREAK && len(l.tail) > 0):
				l.usesLabel = true
			default:
				l.redirect(n)
			}
		}
	})
	return o
}

// redirectReturn has the results of a return statement stored in the state.
func (l *loop) redirectReturn(s *ast.ReturnStmt) {
	if len(s.Results) == 0 {
		l.redirect(s)
		return
	}
	l.results = l.entry.resultFields()
	fields := strings.Join(l.results, ", ")
	l.edits = append(l.edits,
		edit{s.Pos(), s.Pos() + token.Pos(len("return")), "{" + l.lineOf(s.Pos()) + fields + " ="},
		edit{s.End(), s.End(), "\n" + l.exit("return "+fields) + l.lineOf(s.End()) + "}"})
}

// translated returns the declarations that become Core: the state, the step function and the keys.
func (l *loop) translated() string {
	var b strings.Builder
	fmt.Fprintf(&b, "type %sState struct {\n", l.name)
	for _, v := range l.variables {
		if v.byPointer {
			fmt.Fprintf(&b, "%s *%s\n", v.Name(), l.typ(v.Type()))
		} else {
			fmt.Fprintf(&b, "%s %s\n", v.Name(), l.typ(v.Type()))
		}
	}
	for i := range l.results {
		fmt.Fprintf(&b, "%s%d %s\n", library.ResultPrefix, i, l.typ(l.entry.sig.Results().At(i).Type()))
	}
	fmt.Fprintf(&b, "}\n\nfunc %sStep(%s *%[1]sState) int {\n%[3]s}\n\n", l.name, stateName, l.withConstants(l.entry.decl, l.iteration()))
	var results, values []string
	for _, k := range l.keys {
		results, values = append(results, l.typ(k.typ)), append(values, l.inState(k.root)+k.path)
	}
	fmt.Fprintf(&b, "func %sKeys(%s *%[1]sState) (%[3]s) {%sreturn %s%s}\n\n",
		l.name, stateName, strings.Join(results, ", "), l.lineOf(l.stmt.Pos()), strings.Join(values, ", "), ownLine)
	return b.String()
}

func (l *loop) iteration() string {
	s := l.stmt
	code := l.lineOf(s.Pos()) + "for residuaDone := false; ; residuaDone = true {\nif residuaDone {"
	if l.usesLabel {
		code = l.label.Name() + ":\n" + code
	}
	if s.Post != nil {
		code += l.lineOf(s.Post.Pos()) + l.copy(l.edits, s.Post)
	}
	code += "\nreturn 0\n}"
	if s.Cond != nil {
		code += l.lineOf(s.Cond.Pos()) + "if !(" + l.copy(l.edits, s.Cond) + ") {\n" + l.breakOut() + "\n}"
	}
	return code + l.lineOf(s.Body.Pos()) + l.copy(l.edits, s.Body) + ownLine + "}\n" + l.tailCode()
}

// inState returns the expression for a variable where only the state is at hand.
func (l *loop) inState(v *types.Var) string {
	if i := slices.IndexFunc(l.variables, func(shared variable) bool { return shared.Var == v }); i >= 0 {
		return l.variables[i].field()
	}
	return v.Name()
}

// begin returns what the entry's copy does for the loop at its start.
func (l *loop) begin() string {
	code := fmt.Sprintf("var %sVisit %s.Visit\n", l.name, l.runtime())
	if k, known := l.guestKey(); known {
		code += fmt.Sprintf("if %s.Declines(&%[1]sVisit, %[1]sGuest(%s)) {\n%s}\n", l.name, k.root.Name(), l.entry.forward())
	}
	return code + fmt.Sprintf("%sCount := %[1]s.Begin(&%[1]sVisit)\n", l.name)
}

// newState returns the statement that puts the loop's variables in a state.
func (l *loop) newState() string {
	code := fmt.Sprintf("%s := &%sState{\n", stateName, l.name)
	for _, v := range l.variables {
		if v.byPointer {
			code += v.Name() + ": &" + v.Name() + ",\n"
		} else {
			code += v.Name() + ": " + v.Name() + ",\n"
		}
	}
	return code + "}\n"
}

// restore returns the statements that take the wanted variables out of a state.
func (l *loop) restore(wanted func(variable) bool) (code string) {
	for _, v := range l.variables {
		if wanted(v) {
			code += v.Name() + " = " + v.field() + "\n"
		}
	}
	return code
}

// handOver returns the edits that make the entry's copy of the loop count, and run compiled code when it is told to.
func (l *loop) handOver() []edit {
	var b strings.Builder
	fmt.Fprintf(&b, "%s%sCount--\nif %[2]sCount < 0 && (%[2]sVisit.IsDue(%[2]sCount) || %s) {\n", ownLine, l.name, l.mayEnter())
	fmt.Fprintf(&b, "var residuaKey %s.Key\n%s", l.runtime(), l.readKeys("residuaKey", (*types.Var).Name, ""))
	fmt.Fprintf(&b, "%sCount = %[1]s.Find(&%[1]sVisit, &residuaKey, %[1]sCount)\nif %[1]sCount == 0 {\n%s", l.name, l.newState())
	restore := l.restore(func(v variable) bool { return v.changes && !v.onPanic })
	restoreOnPanic := l.restore(func(v variable) bool { return v.onPanic })
	run := fmt.Sprintf("%s.Run(&%[1]sVisit, %s)", l.name, stateName)
	if restoreOnPanic != "" {
		run = "func() (int, int) {\ndefer func() {\n" + restoreOnPanic + "}()\nreturn " + run + "\n}()"
	}
	left := "residuaLeft"
	if len(l.exits) == 0 {
		left = "_"
	}
	fmt.Fprintf(&b, "%s, residuaNext := %s\n%sCount = residuaNext\n%s%s}\n}", left, run, l.name, restore, l.takeExits(left))
	edits := l.labelAfterTail()
	if cond := l.stmt.Cond; cond != nil {
		b.WriteString(l.lineOf(cond.Pos()) + "if !(" + l.copy(nil, cond) + ") {\nbreak\n}")
		edits = append(edits, edit{cond.Pos(), cond.End(), ""})
	}
	body := l.stmt.Body
	return append(edits, edit{body.Lbrace, body.Lbrace + 1, "{" + b.String() + l.lineOf(body.Lbrace) + "{"}, edit{body.Rbrace, body.End(), "}" + l.lineOf(body.Rbrace) + "}"})
}

// declare returns the loop's variable and key readers, and the statement that sets the variable.
func (l *loop) declare() (decls, init string) {
	var names []string
	for _, k := range l.keys {
		names = append(names, strconv.Quote(k.text))
	}
	decls = fmt.Sprintf("var %s %s.Loop[%[1]sState]\n\nfunc %[1]sReadKeys(%[3]s *%[1]sState, residuaKey *%[2]s.Key) (residuaOK bool) {\n%[4]sreturn residuaOK\n}\n\n",
		l.name, l.runtime(), stateName, l.readKeys("residuaKey", l.inState, "residuaOK = true\n"))
	if k, known := l.guestKey(); known {
		decls += l.guestReader(k)
	}
	captured := ""
	for _, root := range l.nodes {
		if slices.ContainsFunc(slices.Collect(ast.Preorder(root)), isLiteral) {
			captured = " Captured: true,"
		}
	}
	init = fmt.Sprintf("%s = %s.Loop[%[1]sState]{\nEntry: %[3]s,\nStepName: \"%[1]sStep\", KeyNames: []string{%[4]s},\nStep: %[1]sStep, Keys: %[1]sReadKeys,%[5]s\n}\n",
		l.name, l.runtime(), l.entry.describe(l.printer), strings.Join(names, ", "), captured)
	return decls, init
}
