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
	o, started := c.globals[v]
	if started && o == nil {
		failf(c.blame(c.pos), "the initializer of %s depends on %[1]s", v.Name())
	}
	if o == nil {
		c.requireConstant(v)
		c.globals[v] = nil
		defer func() {
			if o == nil {
				delete(c.globals, v)
			}
		}()
		o = c.initialValue(v)
		c.globals[v] = o
	}
	return c.constantData(o, v.Type())
}

func (c *frame) requireConstant(v *types.Var) {
	if c.coreType(v.Type()).Size() == 0 || c.fn.src.library {
		return
	}
	user := c.user
	if c.mutations == nil {
		c.mutations = mutation.Analyze(user.pkg, user.files, user.info, func(fn *types.Func) bool {
			return user.funcs[fn] != nil && !user.isHost(user.funcs[fn])
		})
	}
	cause, changes := c.mutations.Changes(v)
	switch {
	case changes && cause.Escapes:
		c.refuse(c.pos, fmt.Sprintf("the package-level variable %s, which other code may get hold of at %v,", v.Name(), user.position(cause.Pos)),
			"pass it in as a parameter, or give that code a copy")
	case changes:
		c.refuse(c.pos, fmt.Sprintf("the package-level variable %s, which may be written at %v,", v.Name(), user.position(cause.Pos)),
			"pass it in as a parameter; to fill a table once, return it from a function that its declaration calls")
	}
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

func (c *frame) initialValue(v *types.Var) *object {
	declaration, e := c.initializer(v)
	src, spec := declaration.fn.src, declaration.fn.decl.(*ast.ValueSpec)
	if !c.requireValid(src, spec) {
		panic(bailout{})
	}
	if doc := src.docOf(spec); doc != nil && slices.ContainsFunc(doc.List, isEmbedDirective) {
		c.refuse(c.pos, "the embedded file "+v.Name(), "pass its contents in as a parameter")
	}
	c.factsOf(src, spec)
	if e != nil && !declaration.isStatic(e) {
		return declaration.compute(v, spec)
	}
	o, name := declaration.newObject(v.Type()), v.Name()
	if src.library {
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
