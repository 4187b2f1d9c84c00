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
	case changes && (!cause.InInit || c.filler != nil || c.initializing || v.Pkg() != c.user.pkg):
		if cause.InInit && c.filling != nil && c.f == c.filler && v.Pkg() == c.user.pkg {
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
	if t, err := c.types.of(v.Type()); err == nil && t.Size() == 0 || c.fn.src.library {
		return mutation.Cause{}, false
	}
	return c.analysis().Changes(v)
}

func (s *session) analysis() *mutation.Analysis {
	if user := s.user; s.mutations == nil {
		s.mutations = mutation.Analyze(user.pkg, user.files, user.info, func(fn *types.Func) bool {
			return user.funcs[fn] != nil && !user.isHost(user.funcs[fn])
		})
	}
	return s.mutations
}

func (c *frame) refuseChanging(v *types.Var, cause mutation.Cause) {
	what, hint := "may be written", "pass it in as a parameter; a table may be filled by its initializer or by func init"
	if cause.InInit {
		hint = "another variable's initializer or a recursive helper of init uses it; do that work in init itself"
	} else if cause.Escapes {
		what, hint = "other code may get hold of", "pass it in as a parameter, or give that code a copy"
	}
	c.refuse(c.pos, fmt.Sprintf("the package-level variable %s, which %s at %v,", v.Name(), what, c.user.position(cause.Pos)), hint)
}

// initializer returns a frame for v's declaration, and the expression that gives v its value, if any.
func (c *frame) initializer(v *types.Var) (*frame, ast.Expr) {
	src := c.sourceOf(v)
	spec := src.specs[v].(*ast.ValueSpec)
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
	if doc := src.docOf(spec); doc != nil && slices.ContainsFunc(doc.List, isEmbedDirective) {
		c.refuse(c.pos, "the embedded file "+v.Name(), "pass its contents in as a parameter")
	}
	c.factsOf(src, spec)
	return declaration, e
}

func (c *frame) initialValue(v *types.Var) *object {
	declaration, e := c.declaration(v)
	if e != nil && !declaration.isStatic(e) {
		return declaration.compute([]*types.Var{v}, func(p *frame, places []operand) { p.initialize([]*types.Var{v}, places) })[0]
	}
	o, name := declaration.newObject(v.Type()), v.Name()
	if src := declaration.fn.src; src.library {
		name = src.pkg.Name() + "." + name
	}
	if e != nil {
		declaration.write(o, 0, e, v.Type(), name)
	}
	return o
}

func isEmbedDirective(comment *ast.Comment) bool {
	d, ok := ast.ParseDirective(comment.Pos(), comment.Text)
	return ok && d.Tool == "go" && d.Name == "embed"
}

// docOf returns the comments between a variable's declaration and the one before it.
func (s *source) docOf(spec *ast.ValueSpec) *ast.CommentGroup {
	if spec.Values != nil {
		return nil
	}
	doc := &ast.CommentGroup{}
	for _, file := range s.files {
		after := file.Pos()
		for _, decl := range file.Decls {
			if decl.End() <= spec.Pos() {
				after = decl.End()
			}
		}
		for _, group := range file.Comments {
			if after <= group.Pos() && group.End() <= spec.Pos() && spec.End() <= file.End() {
				doc.List = append(doc.List, group.List...)
			}
		}
	}
	return doc
}
