package gosrc

import (
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/source"
)

// sourceOf returns the package that declares obj.
func (s *session) sourceOf(obj types.Object) *source.Package {
	if obj.Pkg() == s.user.Types {
		return s.user
	}
	return s.loader.Import(obj.Pkg().Path())
}

// libraryFunc returns a function of the library that the translation itself calls.
func (s *session) libraryFunc(path, name string) *function {
	return s.declared(s.loader.Import(path).Types.Scope().Lookup(name).(*types.Func), nil)
}
