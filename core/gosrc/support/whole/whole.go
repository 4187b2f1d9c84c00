// Package whole, only for residua generate, translates Go packages with their real imports to Core.
//
// Nothing is inlined, and no variable is taken for a constant. Interfaces, function values and
// package-level variables are Go's own. An operation that Core lacks becomes a small Go function,
// and a function that cannot be translated is called. The result includes that Go, as text.
package whole

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/golink"
	"github.com/residua/residua/core/gosrc/internal/load"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/translate"
)

// A Package is a parsed package without type errors.
type Package struct {
	Fset  *token.FileSet
	Files []*ast.File // with their comments
	Types *types.Package
	Info  *types.Info // with Types, Defs, Uses, Selections, Instances, Implicits and FileVersions
}

// A Request says what to translate.
type Request struct {
	// Root holds the entries, and is where the generated Go will be.
	Root *Package
	// Imports are the other packages whose source may be translated. The functions of the rest are called.
	Imports []*Package
	// Entries are named as for gosrc.CompileFiles, and have the same names in the program.
	Entries []string
	// Qualifier returns the name under which the generated Go imports a package.
	Qualifier types.Qualifier
	Choices
}

type (
	// Choices picks the functions to Call in Go, and may name a Twin for traces to follow in place of one.
	Choices = translate.Choices
	// A Result is a Program with its Index, the Go source of its Types, Externs, Hosts and Methods, and the functions
	// that are Called in Go. If statements of the entries cannot be translated, it has only those, as Refused.
	Result = translate.Linked
	// A Type is the Source of a Go type, with its Name in Core.
	Type = golink.Type
	// A Note gives the Reason that a Func is called in Go, and the Pos to blame.
	Note = translate.Note
	// A Refusal is the innermost Stmt that cannot be translated, and the Err that says why.
	Refusal = translate.Refusal
)

// Translate translates the entries and all that they may reach. Any error is a *core.CompileError.
func Translate(r Request) (*Result, error) {
	l := &loader{packages: map[string]*source.Package{}}
	var given []*source.Package
	for _, pkg := range append([]*Package{r.Root}, r.Imports...) {
		src := source.New(source.Checked{Fset: pkg.Fset, Files: pkg.Files, Types: pkg.Types, Info: pkg.Info})
		l.packages[pkg.Types.Path()], given = src, append(given, src)
	}
	l.root = given[0]
	if faults := l.root.Faults(); len(faults) > 0 {
		return nil, faults[0]
	}
	result, err := translate.Whole(l, given, r.Entries, r.Choices, r.Qualifier)
	if err != nil {
		return nil, err
	}
	return result, nil
}

type loader struct {
	root     *source.Package
	packages map[string]*source.Package
}

func (l *loader) Root() *source.Package              { return l.root }
func (l *loader) Import(path string) *source.Package { return l.packages[path] }
func (*loader) Builtin(path string) *source.Package  { return load.Builtin(path) }
