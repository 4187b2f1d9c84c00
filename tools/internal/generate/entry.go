package generate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/support/whole"
	"github.com/residua/residua/core/support/library"
)

// suffix ends the name of a generated entry.
const suffix = "JIT"

// An entry is a function that is declared again. With neither loops nor a kernel, its copy calls the original.
type entry struct {
	name      string // as the user gave it
	file      *ast.File
	decl      *ast.FuncDecl
	copyPos   token.Pos // of the copy's name, as the type checker sees it
	sig       *types.Signature
	base, sum string // of its file
	loops     []*loop
	kernel    string // which begins the names of the kernel's declarations
}

// findDecl returns the function, or the method "T.name" or "name", that an entry names.
func findDecl(files []*ast.File, name string) (file *ast.File, found *ast.FuncDecl) {
	methods := 0
	for _, f := range files {
		for _, decl := range f.Decls {
			decl, ok := decl.(*ast.FuncDecl)
			switch {
			case !ok || decl.Body == nil || decl.Recv == nil && decl.Name.Name == "init":
			case qualifiedName(decl) == name:
				return f, decl
			case decl.Name.Name == name:
				file, found, methods = f, decl, methods+1
			}
		}
	}
	if methods != 1 {
		return nil, nil
	}
	return file, found
}

func qualifiedName(decl *ast.FuncDecl) string {
	if decl.Recv != nil {
		for n := range ast.Preorder(decl.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name + "." + decl.Name.Name
			}
		}
	}
	return decl.Name.Name
}

// addEntry finds an entry, and declares its copy for the type checker, as the package's callers may use it already.
func (p *program) addEntry(files []*ast.File, name string) (*entry, error) {
	file, decl := findDecl(files, name)
	if decl == nil {
		return nil, &core.CompileError{Msg: fmt.Sprintf("package %s has no function or method %s with a body, or has several", p.root.Name, name)}
	}
	base := p.fset.File(file.Pos()).Name()
	again, err := p.parseText(base, p.texts[base])
	if err != nil {
		return nil, err
	}
	_, copied := findDecl([]*ast.File{again}, qualifiedName(decl))
	copied.Name.Name, copied.Doc = copied.Name.Name+suffix, nil
	copied.Body.List = []ast.Stmt{&ast.ForStmt{For: copied.Body.Lbrace, Body: &ast.BlockStmt{Lbrace: copied.Body.Lbrace, Rbrace: copied.Body.Rbrace}}}
	file.Decls = append(file.Decls, copied)
	return &entry{name: qualifiedName(decl), file: file, decl: decl, copyPos: copied.Name.Pos(), base: base}, nil
}

// outline finds what can be compiled of an entry, and returns the reasons for what cannot.
func (e *entry) outline(w *printer, directives map[ast.Stmt][]whole.Key) (obstacles []*obstacle, err error) {
	name := "residua" + strings.ToUpper(e.name[:1]) + strings.ReplaceAll(e.name[1:], ".", "_")
	if e.name[0] >= 0x80 || w.taken[name] {
		name = "residua_" + strings.ReplaceAll(e.name, ".", "_")
	}
	w.taken[name] = true
	if call := e.recovers(w); call.IsValid() {
		return nil, errorAt(w.fset.Position(call), "%s calls recover itself, which its copy could not do for it; make an entry of a function that it calls", e.name)
	}
	if e.sig.TypeParams().Len()+e.sig.RecvTypeParams().Len() > 0 {
		return []*obstacle{{e.decl.Pos(), "it is generic; make an entry of a function that calls an instance"}}, nil
	}
	if v := w.pkg.Info.FileVersions[e.file]; version.IsValid(v) && version.Compare(v, "go1.22") < 0 {
		return []*obstacle{{e.decl.Pos(), "its file is written for a Go older than 1.22"}}, nil
	}
	if obj := e.redeclared(w); obj != nil {
		return []*obstacle{{obj.Pos(), "generated code needs the predeclared " + obj.Name() + ", which is declared again"}}, nil
	}
	keyed := false
	ast.PreorderStack(e.decl.Body, nil, func(n ast.Node, around []ast.Node) bool {
		stmt, _ := n.(ast.Stmt)
		if err != nil || directives[stmt] == nil {
			return err == nil
		}
		keyed = true
		plain, ok := stmt.(*ast.ForStmt)
		if !ok || slices.ContainsFunc(around, isLiteral) {
			obstacles = append(obstacles, &obstacle{n.Pos(), "only a for loop without range, in the entry's own body, can be keyed"})
			return true
		}
		var keys []key
		keys, err = w.resolveKeys(plain.Body, directives[stmt])
		if err != nil {
			return false
		}
		l, o := w.outlineLoop(e, fmt.Sprintf("%sLoop%d", name, len(e.loops)+1), plain, keys)
		if o != nil {
			obstacles = append(obstacles, o)
			return true
		}
		e.loops = append(e.loops, l)
		return false
	})
	if !keyed {
		e.kernel = name + "Kernel"
	}
	return obstacles, err
}

// recovers returns where the entry calls recover outside function literals, if it does.
func (e *entry) recovers(w *printer) (call token.Pos) {
	ast.Inspect(e.decl.Body, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && w.pkg.Info.Uses[id] == types.Universe.Lookup("recover") {
			call = id.Pos()
		}
		return !isLiteral(n)
	})
	return call
}

// redeclared returns a declaration, in the package or the entry, that hides a predeclared name which generated code uses.
func (e *entry) redeclared(w *printer) types.Object {
	names := []string{"bool", "false", "int", "nil", "string", "true"}
	for _, name := range names {
		if obj := w.pkg.Types.Scope().Lookup(name); obj != nil {
			return obj
		}
	}
	for n := range ast.Preorder(e.decl) {
		if id, ok := n.(*ast.Ident); ok && slices.Contains(names, id.Name) && isLocal(w.pkg.Info.Defs[id]) {
			return w.pkg.Info.Defs[id]
		}
	}
	return nil
}

// params returns names for the receiver, if there is one, and the parameters.
func (e *entry) params() (names []string, vars []*types.Var) {
	if e.sig.Recv() != nil {
		vars = append(vars, e.sig.Recv())
	}
	for v := range e.sig.Params().Variables() {
		vars = append(vars, v)
	}
	for i, v := range vars {
		if name := v.Name(); name != "" && name != "_" {
			names = append(names, name)
		} else {
			names = append(names, fmt.Sprint("residuaParam", i))
		}
	}
	return names, vars
}

// header returns the beginning of the copy's declaration, up to its opening brace.
func (e *entry) header(w *printer) string {
	names, vars := e.params()
	var params []string
	for i, v := range vars {
		t := w.typ(v.Type())
		if e.sig.Variadic() && i == len(vars)-1 {
			t = "..." + strings.TrimPrefix(t, "[]")
		}
		params = append(params, names[i]+" "+t)
	}
	name := e.decl.Name.Name + suffix
	code := e.getter(w) + fmt.Sprintf("// %s behaves as %s does, and runs native code where it can.\nfunc ", name, e.decl.Name.Name)
	if e.sig.Recv() != nil {
		code, params = code+"("+params[0]+") ", params[1:]
	}
	return fmt.Sprintf("%s%s%s(%s) (%s) {\n", code, name, e.typeParams(w), strings.Join(params, ", "), e.results(w))
}

// results returns the list that declares the entry's results.
func (e *entry) results(w *printer) string {
	var results []string
	for v := range e.sig.Results().Variables() {
		results = append(results, v.Name()+" "+w.typ(v.Type()))
	}
	return strings.Join(results, ", ")
}

// typeParams returns the list that declares the entry's own type parameters, if it has any.
func (e *entry) typeParams(w *printer) (list string) {
	for t := range e.sig.TypeParams().TypeParams() {
		list += t.Obj().Name() + " " + w.typ(t.Constraint()) + ", "
	}
	if list == "" {
		return ""
	}
	return "[" + list + "]"
}

// typeArgs returns the list that passes those on.
func (e *entry) typeArgs() (list string) {
	for t := range e.sig.TypeParams().TypeParams() {
		list += t.Obj().Name() + ", "
	}
	if list == "" {
		return ""
	}
	return "[" + list + "]"
}

// hidesItself reports whether the copy cannot name the original, as in func sum() (sum int).
func (e *entry) hidesItself() bool {
	vars := slices.AppendSeq(slices.Collect(e.sig.Params().Variables()), e.sig.Results().Variables())
	return e.sig.Recv() == nil && slices.ContainsFunc(vars, func(v *types.Var) bool { return v.Name() == e.decl.Name.Name })
}

// getterPrefix begins the name of a function that returns an original.
const getterPrefix = "residuaOriginal_"

// getter returns the declaration of that function, if the copy needs it.
func (e *entry) getter(w *printer) string {
	if !e.hidesItself() {
		return ""
	}
	t := types.NewSignatureType(nil, nil, nil, e.sig.Params(), e.sig.Results(), e.sig.Variadic())
	return fmt.Sprintf("func %s%s%s() %s { return %[2]s%[5]s }\n\n", getterPrefix, e.name, e.typeParams(w), w.typ(t), e.typeArgs())
}

// call returns a call of the original, whose arguments are the parameters' names with a prefix.
func (e *entry) call(prefix string) string {
	args, _ := e.params()
	for i := range args {
		args[i] = prefix + args[i]
	}
	callee := e.decl.Name.Name + e.typeArgs()
	if e.sig.Recv() != nil {
		callee, args = args[0]+"."+callee, args[1:]
	} else if prefix == "" && e.hidesItself() {
		callee = getterPrefix + callee + "()"
	}
	if e.sig.Variadic() {
		args[len(args)-1] += "..."
	}
	return callee + "(" + strings.Join(args, ", ") + ")"
}

// forward returns the statements that leave a call to the original.
func (e *entry) forward() string {
	if e.sig.Results().Len() == 0 {
		return e.call("") + "\nreturn\n"
	}
	return "return " + e.call("") + "\n"
}

// plain returns a copy that only calls the original.
func (e *entry) plain(w *printer) string {
	return e.header(w) + strings.TrimSuffix(e.forward(), "return\n") + "}\n\n"
}

// describe returns the entry as a generated.Entry.
func (e *entry) describe(w *printer) string {
	return fmt.Sprintf("%s.Entry{Package: &residuaPackage, Name: %q, File: %q, Sum: %q}", w.runtime(), e.name, e.base, e.sum)
}

// translated returns the entry's declarations that become Core, and the names of the functions among them.
func (e *entry) translated(w *printer) (decls string, funcs []string) {
	if e.kernel != "" {
		return e.translatedKernel(w), []string{e.kernel + "Call"}
	}
	for _, l := range e.loops {
		decls, funcs = decls+l.translated(), append(funcs, l.name+"Step", l.name+"Keys")
	}
	if len(e.loops) > 0 {
		decls += e.twin(w)
	}
	return decls, funcs
}

// declare returns the entry's copy with its other declarations, and the statements that set those.
func (e *entry) declare(w *printer) (decls, init string) {
	if e.kernel != "" {
		return e.declareKernel(w)
	}
	if len(e.loops) == 0 {
		return e.plain(w), ""
	}
	var tests []string
	var edits []edit
	begin := ""
	for _, l := range e.loops {
		d, i := l.declare()
		decls, init, begin = decls+d, init+i, begin+l.begin()
		tests, edits = append(tests, "!"+l.name+".Ready()"), append(edits, l.handOver()...)
	}
	body := e.decl.Body
	first := body.List[0].Pos()
	edits = append([]edit{{body.Lbrace, first, ""}}, edits...)
	copied := "if " + strings.Join(tests, " || ") + " {\n" + e.forward() + "}\n" + begin + w.lineOf(first) + w.copy(edits, body)
	return e.header(w) + copied + "\n" + ownLine + "\n" + decls, init
}

func (e *entry) resultFields() (fields []string) {
	for i := range e.sig.Results().Len() {
		fields = append(fields, fmt.Sprintf("%s.%s%d", stateName, library.ResultPrefix, i))
	}
	return fields
}
