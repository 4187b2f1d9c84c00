package outside

// A bundle is one Go file that holds a driver and every declaration that it reaches, so that go build and
// Residua are given the same text. The declarations are copied as they are, except that each package-level
// name gets its package's as a prefix:
//
//	x := byteorder.LEUint32(p[i:])   becomes   x := byteorder_LEUint32(p[i:])
//
// Packages that are not bundled stay imports. They are not read, so type errors are expected and ignored:
// the type checker only serves to resolve names.

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A declaration is the least text that can be copied alone: a function, a variable, a type, or a group of constants.
type declaration struct {
	node    ast.Node
	keyword string // what must precede the text
}

type bundler struct {
	fset     *token.FileSet
	dirs     map[string]string // of the packages to bundle, by import path
	checked  map[string]*types.Package
	prefixes map[*types.Package]string
	info     types.Info
	texts    map[*token.File][]byte
	declared map[types.Object]declaration
	implicit []*ast.FuncDecl // methods and init functions, which are reached without being named

	reached   map[ast.Node]declaration
	used      map[types.Object]bool
	selectors map[string]bool
	imports   map[string]bool
}

// bundle returns the declarations that the function Run of the driver reaches. The driver joins the package root.
// It is read first, so its declaration of a name wins.
func bundle(dirs map[string]string, root string, driver []byte) ([]byte, error) {
	b := &bundler{
		fset: token.NewFileSet(), dirs: dirs, checked: map[string]*types.Package{}, prefixes: map[*types.Package]string{},
		info:  types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
		texts: map[*token.File][]byte{}, declared: map[types.Object]declaration{}, reached: map[ast.Node]declaration{},
		used: map[types.Object]bool{}, selectors: map[string]bool{"Error": true}, imports: map[string]bool{},
	}
	pkg, err := b.check(root, map[string][]byte{"_driver.go": driver})
	if err != nil {
		return nil, err
	}
	entry := pkg.Scope().Lookup(Entry)
	if entry == nil {
		return nil, errors.New("the driver has no function " + Entry)
	}
	b.reach(b.declared[entry])
	for before := 0; before < len(b.reached); {
		before = len(b.reached)
		for _, fn := range b.implicit {
			if b.isNeeded(fn) {
				b.reach(declaration{node: fn})
			}
		}
	}
	return b.write(entry), nil
}

// Import implements types.Importer.
func (b *bundler) Import(path string) (*types.Package, error) {
	if b.dirs[path] == "" {
		return nil, errors.New("not bundled")
	}
	if pkg := b.checked[path]; pkg != nil {
		return pkg, nil
	}
	return b.check(path, map[string][]byte{})
}

// check adds a package's portable files to texts, and resolves the names in them all.
func (b *bundler) check(path string, texts map[string][]byte) (*types.Package, error) {
	// Hardly any package has assembly for this 64-bit, little-endian processor.
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled = "linux", "mips64le", false
	if path == "internal/goarch" { // Portable code that asks is told the truth.
		context.GOARCH = "amd64"
	}
	context.BuildTags = []string{"purego", "math_big_pure_go", "noasm", "safe", "appengine"}
	listed, err := context.ImportDir(b.dirs[path], 0)
	if err != nil {
		return nil, err
	}
	for _, name := range listed.GoFiles {
		texts[name], err = os.ReadFile(filepath.Join(listed.Dir, name))
		if err != nil {
			return nil, err
		}
	}
	var files []*ast.File
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		file, err := parser.ParseFile(b.fset, name, texts[name], parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		b.texts[b.fset.File(file.Pos())], files = texts[name], append(files, file)
	}
	config := types.Config{Importer: b, Error: func(error) {}}
	pkg, _ := config.Check(path, b.fset, files, &b.info)
	prefix := pkg.Name() + "_"
	for slices.Contains(slices.Collect(maps.Values(b.prefixes)), prefix) {
		prefix += "_"
	}
	b.checked[path], b.prefixes[pkg] = pkg, prefix
	for _, file := range files {
		for _, decl := range file.Decls {
			b.declare(decl)
		}
	}
	return pkg, nil
}

func (b *bundler) declare(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv != nil || decl.Name.Name == "init" {
			b.implicit = append(b.implicit, decl)
		} else {
			b.declared[b.info.Defs[decl.Name]] = declaration{node: decl}
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			d := declaration{spec, decl.Tok.String() + " "}
			if decl.Tok == token.CONST {
				d = declaration{node: decl}
			}
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				b.declared[b.info.Defs[spec.Name]] = d
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					b.declared[b.info.Defs[name]] = d
				}
			}
		}
	}
}

// reach takes a declaration into the bundle, with those that it names.
func (b *bundler) reach(d declaration) {
	if _, done := b.reached[d.node]; done {
		return
	}
	b.reached[d.node] = d
	for node := range ast.Preorder(d.node) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			b.selectors[node.Sel.Name] = true
		case *ast.InterfaceType:
			for _, method := range node.Methods.List {
				for _, name := range method.Names {
					b.selectors[name.Name] = true
				}
			}
		case *ast.Ident:
			object := b.info.Uses[node]
			if next, ok := b.declared[object]; ok && object != nil {
				b.used[object] = true
				b.reach(next)
			} else if name, ok := object.(*types.PkgName); ok && !b.isBundled(node) {
				b.imports[fmt.Sprintf("import %s %q\n", name.Name(), name.Imported().Path())] = true
			}
		}
	}
}

// isNeeded reports whether a method may be called on a type of the bundle, or an init function mentions one of its variables.
func (b *bundler) isNeeded(fn *ast.FuncDecl) bool {
	var within ast.Node = fn
	if fn.Recv != nil {
		if !b.selectors[fn.Name.Name] {
			return false
		}
		within = fn.Recv
	}
	for node := range ast.Preorder(within) {
		if name, ok := node.(*ast.Ident); ok && b.used[b.info.Uses[name]] {
			if _, isVar := b.info.Uses[name].(*types.Var); isVar || fn.Recv != nil {
				return true
			}
		}
	}
	return false
}

// isBundled reports whether an expression names a package that is bundled.
func (b *bundler) isBundled(x ast.Expr) bool {
	ident, _ := x.(*ast.Ident)
	name, ok := b.info.Uses[ident].(*types.PkgName)
	return ok && b.prefixes[name.Imported()] != ""
}

func (b *bundler) write(entry types.Object) []byte {
	text := []byte("package program\n\n" + strings.Join(slices.Sorted(maps.Keys(b.imports)), ""))
	inOrder := func(x, y declaration) int { return cmp.Compare(x.node.Pos(), y.node.Pos()) }
	for _, d := range slices.SortedFunc(maps.Values(b.reached), inOrder) {
		file := b.fset.File(d.node.Pos())
		from := d.node.Pos()
		copyTo := func(to token.Pos) {
			text, from = append(text, b.texts[file][file.Offset(from):file.Offset(to)]...), to
		}
		text = append(text, "\n"+d.keyword...)
		for node := range ast.Preorder(d.node) {
			if selector, ok := node.(*ast.SelectorExpr); ok && b.isBundled(selector.X) {
				copyTo(selector.Pos())
				from = selector.Sel.Pos()
			} else if name, ok := node.(*ast.Ident); ok && name.Pos() >= from && b.info.ObjectOf(name) != entry {
				copyTo(name.Pos())
				text = append(text, b.prefixOf(b.info.ObjectOf(name))...)
			}
		}
		copyTo(d.node.End())
		text = append(text, '\n')
	}
	return text
}

// prefixOf returns what goes before an object's name. An embedded field is named for its type.
func (b *bundler) prefixOf(object types.Object) string {
	if field, ok := object.(*types.Var); ok && field.Embedded() {
		t := field.Type()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
			object = named.Obj()
		}
	}
	if _, ok := b.declared[object]; !ok || object == nil || object.Name() == "_" {
		return ""
	}
	return b.prefixes[object.Pkg()]
}
