package gosrc

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/mutation"
)

// global returns a package-level variable, as constant data.
func (c *frame) global(v *types.Var) operand {
	if x, ok := c.filling[v]; ok && c.f == c.filler {
		return x
	}
	c.coreType(v.Type())
	cause, changes := c.changes(v)
	switch {
	case changes && (!cause.InInit || c.filler != nil || c.initializing || v.Pkg() != c.user.Types):
		if cause.InInit && c.filling != nil && c.f == c.filler && v.Pkg() == c.user.Types {
			c.alsoWanted = v
		}
		c.refuseChanging(v, cause)
	case changes && c.globals[v] == nil:
		c.runInits(v)
	case c.globals[v] == nil:
		if c.computing[v] {
			failf(c.blame(c.pos), "the initializer of %s depends on %[1]s", v.Name())
		}
		c.computing[v] = true
		defer delete(c.computing, v)
		c.globals[v] = c.initialValue(v)
	}
	return c.constantData(c.globals[v], v.Type())
}

// changes returns why a package-level variable does not keep its initial value, if it does not.
func (c *frame) changes(v *types.Var) (mutation.Cause, bool) {
	if t, err := c.types.of(v.Type()); err == nil && t.Size() == 0 || c.fn.src.Library {
		return mutation.Cause{}, false
	}
	return c.analysis().Changes(v)
}

func (s *session) analysis() *mutation.Analysis {
	if s.mutations == nil {
		s.mutations = mutation.Analyze(s.user)
	}
	return s.mutations
}

const hintConst = "mark it with //residua:const if it never changes"

func (c *frame) refuseChanging(v *types.Var, cause mutation.Cause) {
	what, hint := "may be written", "pass it in as a parameter; a table may be filled by its initializer or by func init"
	switch {
	case cause.InInit:
		hint = "another variable's initializer or a recursive helper of init uses it; do that work in init itself"
	case cause.Kind == mutation.Escaped:
		what, hint = "other code may get hold of", "pass it in as a parameter, give that code a copy, or "+hintConst
	case cause.Kind == mutation.Exported:
		what, hint = "other packages can change through the declaration", "pass it in as a parameter, or "+hintConst
	}
	c.refuse(c.pos, fmt.Sprintf("the package-level variable %s, which %s at %v,", v.Name(), what, c.user.Position(cause.Pos)), hint)
}

// initializer returns a frame for v's declaration, and the expression that gives v its value, if any.
func (c *frame) initializer(v *types.Var) (*frame, ast.Expr) {
	src := c.sourceOf(v)
	spec := src.Specs[v].(*ast.ValueSpec)
	fn := &function{src: src, name: v.Name(), decl: spec, node: spec, sig: types.NewSignatureType(nil, nil, nil, nil, nil, false)}
	declaration := c.newFrame(fn, nil, c.blame(c.pos))
	if len(spec.Values) == 0 {
		return declaration, nil
	}
	return declaration, spec.Values[min(indexIn(spec, v), len(spec.Values)-1)]
}

func indexIn(spec *ast.ValueSpec, v *types.Var) int {
	return slices.IndexFunc(spec.Names, func(id *ast.Ident) bool { return id.Pos() == v.Pos() })
}

// declaration is initializer for a variable that is reached, whose declaration must be valid.
func (c *frame) declaration(v *types.Var) (*frame, ast.Expr) {
	declaration, e := c.initializer(v)
	src, spec := declaration.fn.src, declaration.fn.decl.(*ast.ValueSpec)
	if !c.requireValid(src, spec) {
		panic(bailout{})
	}
	if src.Directives.Embeds[src.Name(v)] {
		c.refuse(c.pos, "the embedded file "+v.Name(), "pass its contents in as a parameter")
	}
	c.usage.Survey(src, spec)
	return declaration, e
}

func (c *frame) initialValue(v *types.Var) *object {
	declaration, e := c.declaration(v)
	if e != nil && !declaration.isStatic(e) {
		return declaration.compute([]*types.Var{v}, func(p *frame, places []operand) { p.initialize([]*types.Var{v}, places) })[0]
	}
	o, name := declaration.newObject(v.Type()), v.Name()
	if src := declaration.fn.src; src.Library {
		name = src.Types.Name() + "." + name
	}
	if e != nil {
		declaration.write(o, 0, e, v.Type(), name)
	}
	return o
}
