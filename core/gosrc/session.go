package gosrc

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/mutation"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

// A session is one compilation of a package. It holds what is common to the
// program asked for and to those that compute package-level variables.
type session struct {
	loader  source.Loader
	user    *source.Package
	types   typeMap
	context *types.Context
	refs    syntax.Refs
	usage   *usage.Analysis

	functions    map[ast.Node][]*function // of each declaration, or literal that captures nothing
	numbered     []*function              // those used as run-time values, from 1
	sentinels    []core.Sentinel          // the error values, from 1
	errorSites   map[ast.Expr]uint64      // the number of the error that each call makes
	globals      map[*types.Var]*object
	computing    map[*types.Var]bool
	initializing bool       // the init functions are being run
	alsoWanted   *types.Var // see runInits
	mutations    *mutation.Analysis
	probed       map[*function]bool // whether each compiles
	expansions   int
	dataSize     int64

	// Core cannot keep two kinds of identity as Go does. Each is harmless unless compared.
	blurredErrors bool                // an error is made inside a function
	blurredMemory map[*core.Type]bool // the types in what computed variables point to, which was copied view by view
}

func newSession(loader source.Loader) *session {
	return &session{
		loader: loader, user: loader.Root(), context: types.NewContext(), refs: syntax.Refs{},
		types: typeMap{known: map[types.Type]*core.Type{}, records: map[string][]*record{}},
		usage: usage.New(loader.Root()), functions: map[ast.Node][]*function{},
		errorSites: map[ast.Expr]uint64{}, globals: map[*types.Var]*object{}, probed: map[*function]bool{},
		computing: map[*types.Var]bool{}, blurredMemory: map[*core.Type]bool{},
	}
}

// A function is a declared function or a literal, with concrete types.
type function struct {
	src      *source.Package
	name     string
	decl     ast.Node // the package-level declaration that it is, or is in
	node     ast.Node // its own syntax
	body     *ast.BlockStmt
	sig      *types.Signature // as declared
	params   []*types.Var     // the receiver, if any, comes first
	env      *typeEnv
	captures []capture
	depth    int // of closures captured by closures
	host     bool
	number   uint64 // as a run-time value, or 0
}

func (fn *function) paramType(i int) types.Type { return fn.env.subst(fn.params[i].Type()) }

func (fn *function) resultType(i int) types.Type { return fn.env.subst(fn.sig.Results().At(i).Type()) }

// resultNames returns nil if the results have no names.
func (fn *function) resultNames() []string {
	if results := fn.sig.Results(); results.Len() > 0 && results.At(0).Name() != "" {
		return variableNames(slices.Collect(results.Variables()))
	}
	return nil
}

func variableNames(variables []*types.Var) (names []string) {
	for _, v := range variables {
		names = append(names, v.Name())
	}
	return names
}

// declared returns a declared function, or its instance for the type arguments of itself or its receiver.
func (s *session) declared(obj *types.Func, args []types.Type) *function {
	obj = obj.Origin()
	src := s.sourceOf(obj)
	decl := src.Funcs[obj]
	if fn := s.findFunction(decl, args); fn != nil {
		return fn
	}
	sig := obj.Signature()
	fn := &function{src: src, decl: decl, node: decl, body: decl.Body, sig: sig, params: syntax.Params(sig), host: src.IsHost(decl)}
	suffix := ""
	if len(args) > 0 {
		fn.env = &typeEnv{params: sig.TypeParams(), args: args, context: s.context, concrete: map[types.Type]types.Type{}}
		names := make([]string, len(args))
		for i, t := range args {
			names[i] = s.typeName(t)
		}
		suffix = "[" + strings.Join(names, ",") + "]"
	}
	fn.name = obj.Name() + suffix
	if sig.Recv() != nil {
		if named := syntax.Named(sig.Recv().Type()); named != nil {
			fn.name = named.Obj().Name() + suffix + "." + obj.Name()
		}
		if fn.env != nil {
			fn.env.params = sig.RecvTypeParams()
		}
	}
	if src.Library {
		fn.name = src.Types.Name() + "." + fn.name
	}
	s.functions[decl] = append(s.functions[decl], fn)
	return fn
}

func (s *session) findFunction(node ast.Node, args []types.Type) *function {
	for _, fn := range s.functions[node] {
		if fn.env == nil || slices.EqualFunc(fn.env.args, args, types.Identical) {
			return fn
		}
	}
	return nil
}

// method returns a method that was looked up on a concrete type.
func (s *session) method(obj *types.Func, receiver types.Type) *function {
	return s.declared(obj, slices.Collect(syntax.Named(receiver).TypeArgs().Types()))
}

func (s *session) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == s.user.Types {
			return ""
		}
		return p.Name()
	})
}

// expand counts one more copy of some function's code.
func (s *session) expand(at core.Position) {
	if s.expansions++; s.expansions > MaxExpansions {
		fail(at, overLimit("generic instances, closures and inlined calls", MaxExpansions))
	}
}

// sentinel returns the number of the error that a call of errors.New makes.
func (s *session) sentinel(site ast.Expr, name, message string) uint64 {
	if s.errorSites[site] == 0 {
		made := core.Sentinel{Name: name, Message: message}
		for n := 2; slices.Contains(s.sentinels, made); n++ {
			made.Name = fmt.Sprintf("%s#%d", name, n)
		}
		s.sentinels = append(s.sentinels, made)
		s.errorSites[site] = uint64(len(s.sentinels))
	}
	return s.errorSites[site]
}
