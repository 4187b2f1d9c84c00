package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core/build"
)

// addKeys gives a loop's header the keys that stand above it. Names mean what they do at scope.
func (c *frame) addKeys(loop ast.Stmt, header build.Block, scope token.Pos) {
	for _, d := range c.fn.src.Directives.Keys[loop] {
		for _, word := range d.Paths {
			c.try(func() { c.addKey(d.Pos, word, header, scope) })
		}
	}
}

func (c *frame) addKey(pos token.Pos, word string, header build.Block, scope token.Pos) {
	names := strings.Split(word, ".")
	if slices.ContainsFunc(names, func(s string) bool { return !token.IsIdentifier(s) }) {
		failf(c.position(pos), "the key %s is neither a variable nor a field of one", word)
	}
	pkg := c.fn.src.Types
	_, obj := pkg.Scope().Innermost(scope).LookupParent(names[0], scope)
	v, _ := obj.(*types.Var)
	root, ok := c.vars[v]
	if !ok {
		failf(c.position(pos), "the key %s is not a local variable of this loop", names[0])
	}
	var path []int
	t := root.typ
	for _, name := range names[1:] {
		field, steps, _ := types.LookupFieldOrMethod(t, true, pkg, name)
		if _, ok := field.(*types.Var); !ok {
			failf(c.position(pos), "in the key %s, %s has no field %s", word, c.typeName(t), name)
		}
		path, t = append(path, steps...), field.Type()
	}
	if root.mode == inVariable {
		c.f.Key(header, word, root.variable, path...)
	} else if root.mode != knownFunc {
		c.f.KeyCell(header, word, root.v, path...)
	}
}
