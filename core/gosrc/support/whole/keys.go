package whole

import (
	"go/ast"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/directive"
	"github.com/residua/residua/core/gosrc/internal/source"
)

// A Key is a //residua:key directive: its Pos, and the Paths of the variables and fields that it names.
type Key = directive.Key

// Keys returns the directives above each keyed loop of a package. A directive that is misspelt or attached to nothing is a *core.CompileError.
func Keys(p *Package) (map[ast.Stmt][]Key, error) {
	set := directive.Read(p.Fset, p.Files)
	if len(set.Mistakes) > 0 {
		return nil, &core.CompileError{Pos: source.Position(p.Fset.Position(set.Mistakes[0].Pos)), Msg: set.Mistakes[0].Msg}
	}
	return set.Keys, nil
}
