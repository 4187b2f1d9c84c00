package generate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/core/gosrc/support/whole"
)

// A printer writes Go for the root package: types, and pieces of its source with edits.
type printer struct {
	*program
	pkg     *whole.Package    // the root, as it was last checked
	aliases map[string]string // by import path
	taken   map[string]bool   // the names that an import may not have
}

func newPrinter(p *program, pkg *whole.Package) *printer {
	w := &printer{program: p, pkg: pkg, aliases: map[string]string{}, taken: map[string]bool{}}
	for id, obj := range pkg.Info.Defs {
		v, isVar := obj.(*types.Var)
		if _, isImport := obj.(*types.PkgName); !isImport && (!isVar || !v.IsField()) {
			w.taken[id.Name] = true
		}
	}
	for _, file := range pkg.Files {
		delete(w.taken, file.Name.Name)
	}
	for _, name := range pkg.Types.Scope().Names() {
		w.taken[name] = true
	}
	return w
}

// alias returns the name under which generated files import a package. Nothing in the root can shadow it.
func (w *printer) alias(path, name string) string {
	if w.aliases[path] == "" {
		alias := name
		for n := 1; w.taken[alias] || len(alias) < 3; n++ {
			alias = name + "pkg" + strings.TrimPrefix(strconv.Itoa(n), "1")
		}
		w.aliases[path], w.taken[alias] = alias, true
	}
	return w.aliases[path]
}

func (w *printer) qualifier(pkg *types.Package) string {
	if pkg.Path() == w.root.PkgPath {
		return ""
	}
	return w.alias(pkg.Path(), pkg.Name())
}

func (w *printer) runtime() string { return w.alias(runtimePath, "generated") }

func (w *printer) typ(t types.Type) string { return types.TypeString(t, w.qualifier) }

// An edit replaces the source between two positions.
type edit struct {
	from, to token.Pos
	text     string
}

// ownLine stands for a //line comment that names its own file and line, which only the finished file knows.
const ownLine = "\n//line generated:1\n"

// lineOf returns a comment that gives the next line of output the place of pos.
func (w *printer) lineOf(pos token.Pos) string {
	at := w.fset.Position(pos)
	return fmt.Sprintf("\n//line %s:%d\n", at.Filename, at.Line)
}

// copy returns the source of some consecutive nodes with edits, and with the generated files' names for imports.
// An edit inside another that replaces text is dropped.
func (w *printer) copy(edits []edit, nodes ...ast.Node) string {
	from, to := nodes[0].Pos(), nodes[len(nodes)-1].End()
	edits = slices.Clone(edits)
	for _, n := range nodes {
		edits = append(edits, w.spellingEdits(n)...)
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	for _, e := range edits {
		if from <= e.from && e.to <= to && e.from < to {
			out.WriteString(w.text(from, e.from) + e.text)
			from = e.to
		}
	}
	return out.String() + w.text(from, to)
}

// spellingEdits respells the names of imports, and the strings that generated files cannot hold as they are.
func (w *printer) spellingEdits(n ast.Node) (edits []edit) {
	selected := map[*ast.Ident]bool{}
	for n := range ast.Preorder(n) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			selected[n.Sel] = true
		case *ast.BasicLit:
			if strings.Contains(n.Value, "\n//line ") { // In a raw string, it would be taken for a comment of the generator's.
				edits = append(edits, edit{n.Pos(), n.End(), w.pkg.Info.Types[n].Value.ExactString()})
			}
		case *ast.Ident:
			obj := w.pkg.Info.Uses[n]
			if name, ok := obj.(*types.PkgName); ok {
				edits = append(edits, edit{n.Pos(), n.End(), w.qualifier(name.Imported())})
			} else if obj != nil && !selected[n] && obj.Pkg() != nil && obj.Pkg() != w.pkg.Types && obj.Parent() == obj.Pkg().Scope() {
				edits = append(edits, edit{n.Pos(), n.End(), w.qualifier(obj.Pkg()) + "." + n.Name}) // It comes from a dot import.
			}
		}
	}
	return edits
}

// file returns a formatted file that holds some declarations, and imports what they use.
func (w *printer) file(name, header, decls string) ([]byte, error) {
	clause := "package " + w.root.Name + "\n\n"
	syntax, err := parser.ParseFile(token.NewFileSet(), name, clause+decls, parser.SkipObjectResolution)
	if err != nil {
		return nil, fmt.Errorf("the generated Go is malformed: %w", err)
	}
	used := map[string]bool{}
	for n := range ast.Preorder(syntax) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := sel.X.(*ast.Ident); ok {
				used[id.Name] = true
			}
		}
	}
	imports := ""
	for _, path := range slices.Sorted(maps.Keys(w.aliases)) {
		if alias := w.aliases[path]; used[alias] {
			imports += fmt.Sprintf("%s %q\n", alias, path)
		}
	}
	if imports != "" {
		imports = "import (\n" + imports + ")\n\n"
	}
	text, err := format.Source([]byte(header + clause + imports + decls))
	if err != nil {
		return nil, fmt.Errorf("the generated Go is malformed: %w", err)
	}
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		if line == strings.TrimSpace(ownLine) {
			lines[i] = fmt.Sprintf("//line %s:%d", name, i+2)
		}
	}
	return []byte(strings.Join(lines, "\n")), nil
}
