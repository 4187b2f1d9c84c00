package gosrc

import (
	"go/ast"
	"go/types"
	"iter"

	"github.com/residua/residua/core/build"
)

// elements yields a composite literal's elements with the member that each sets.
func (c *frame) elements(e *ast.CompositeLit, t types.Type) iter.Seq2[int, ast.Expr] {
	return func(yield func(int, ast.Expr) bool) {
		fields, isStruct := t.Underlying().(*types.Struct)
		i := 0
		for _, element := range e.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				if element = pair.Value; isStruct {
					i = c.fieldIndex(fields, pair.Key)
				} else if n, ok := c.constantInt(pair.Key); ok {
					i = int(n)
				} else {
					c.refuseUntyped(pair.Key)
				}
			}
			if isStruct && i >= fields.NumFields() {
				c.refuse(element.Pos(), "a literal with more values than fields", "remove those that are left over")
			}
			if !yield(i, element) {
				return
			}
			i++
		}
	}
}

// fieldIndex returns the field that a key names. The type checker does not report a
// wrong key if the struct has a field of an unseen type.
func (c *frame) fieldIndex(fields *types.Struct, key ast.Expr) int {
	name := types.ExprString(key)
	for i := range fields.NumFields() {
		if fields.Field(i).Name() == name {
			return i
		}
	}
	failf(c.blame(key.Pos()), "unknown field %s in struct literal", name)
	return 0
}

// backingArray returns the type of the array behind a slice literal.
func (c *frame) backingArray(e *ast.CompositeLit, t types.Type) types.Type {
	length := 0
	for i := range c.elements(e, t) {
		length = max(length, i+1)
	}
	return types.NewArray(elemOf(t), int64(length))
}

func (c *frame) composite(e *ast.CompositeLit) operand {
	t := c.typeOf(e)
	c.at(e.Pos())
	typ := c.coreType(t)
	switch {
	case is[*types.Slice](t):
		return value(t, c.f.View(typ, c.inNewMemory(c.aggregate(e, c.backingArray(e, t)))))
	case is[*types.Pointer](t): // &T is left out of an element of a []*T.
		if pointee := elemOf(t); is[*types.Slice](pointee) {
			view := c.f.View(typ.Elem(), c.inNewMemory(c.aggregate(e, c.backingArray(e, pointee))))
			return value(t, c.inNewMemory(value(pointee, view)))
		}
		return value(t, c.inNewMemory(c.aggregate(e, elemOf(t))))
	}
	return c.aggregate(e, t)
}

// inNewMemory returns a ref to a copy of x that nothing else refers to.
func (c *frame) inNewMemory(x operand) build.Value {
	if x.mode == atRef && x.fresh {
		return x.v
	}
	return c.spill(x).v
}

// aggregate evaluates the literal of a struct or array of type t.
func (c *frame) aggregate(e *ast.CompositeLit, t types.Type) operand {
	typ := c.coreType(t)
	switch {
	case len(e.Elts) == 0:
		return c.zero(t)
	case (isLarge(typ) || is[*types.Array](t) && typ.NumLanes() > 4) && !c.refs.In(t) && c.isStatic(e):
		o := c.newObject(t)
		c.writeElements(o, 0, e, t, "")
		return c.constantData(o, t)
	case isLarge(typ):
		x := c.allocate(t)
		for i, element := range c.elements(e, t) {
			member := c.read(c.assignable(c.expr(element), memberOf(t, i)))
			c.store(c.member(x, i), member)
		}
		return x
	}
	members := make([]build.Value, typ.NumFields())
	for i, element := range c.elements(e, t) {
		c.at(element.Pos())
		members[i] = c.load(c.assignable(c.expr(element), c.memberType(t, i)))
	}
	for i := range members {
		if members[i] == (build.Value{}) {
			members[i] = c.f.Zero(typ.Field(i).Type)
		}
	}
	return value(t, c.f.Make(typ, members...))
}
