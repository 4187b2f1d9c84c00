package gosrc

import (
	"cmp"
	"encoding/binary"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/op"
)

// An object is constant data that any program of the session can take in.
type object struct {
	typ   *core.Type
	bytes []byte
	links []link
}

type link struct {
	offset int64
	target *object
}

func (c *frame) newObject(t types.Type) *object { return c.objectOf(c.coreType(t)) }

func (c *frame) objectOf(t *core.Type) *object {
	if c.dataSize += t.Size(); c.dataSize > core.MaxDataSize {
		fail(c.blame(c.pos), overLimit("bytes of constant data", core.MaxDataSize))
	}
	return &object{typ: t, bytes: make([]byte, t.Size())}
}

func (o *object) put(offset, size int64, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(o.bytes[offset:offset+size], word[:])
}

func (o *object) get(offset, size int64) uint64 {
	var word [8]byte
	copy(word[:], o.bytes[offset:offset+size])
	return binary.LittleEndian.Uint64(word[:])
}

// putView writes a view of type t on the whole of target.
func (o *object) putView(offset int64, t *core.Type, target *object) {
	o.links = append(o.links, link{offset, target})
	for word := int64(8); word < t.Size(); word += 8 {
		o.put(offset+word, 8, uint64(target.typ.NumFields()))
	}
}

// dataIndex adds an object to the program, with all that it links to.
func (p *program) dataIndex(root *object) int {
	var added []*object
	add := func(o *object) int {
		if _, ok := p.data[o]; !ok {
			p.data[o], added = p.b.Data(core.Data{Type: o.typ, Bytes: o.bytes}), append(added, o)
		}
		return p.data[o]
	}
	add(root)
	for i := 0; i < len(added); i++ {
		var links []core.Link
		for _, l := range added[i].links {
			links = append(links, core.Link{Offset: l.offset, Target: add(l.target)})
		}
		slices.SortFunc(links, func(a, b core.Link) int { return cmp.Compare(a.Offset, b.Offset) })
		p.b.SetLinks(p.data[added[i]], links)
	}
	return p.data[root]
}

func (c *frame) constantData(o *object, t types.Type) operand {
	return operand{typ: t, mode: inData, object: o, fixed: true}
}

// loadObject reads a whole object, without a load where it is simple enough.
func (c *frame) loadObject(o *object) build.Value {
	switch k := o.typ.Kind(); {
	case k.IsScalar():
		return c.f.Const(o.typ, k.Wrap(o.get(0, o.typ.Size())))
	case o.typ.Size() == 0:
		return c.f.Zero(o.typ)
	case k.IsView() && len(o.links) == 1 && (k != op.Slice || o.get(8, 8) == o.get(16, 8)):
		return c.f.Data(c.dataIndex(o.links[0].target), o.typ)
	}
	return c.f.Load(c.f.Data(c.dataIndex(o), core.RefTo(o.typ)))
}

// isStatic reports whether write can lay an expression out without running any code.
func (c *frame) isStatic(e ast.Expr) bool {
	if tv := c.info.Types[e]; tv.Value != nil || tv.IsNil() {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.KeyValueExpr:
		return c.isStatic(e.Value)
	case *ast.CompositeLit:
		return !slices.ContainsFunc(e.Elts, func(e ast.Expr) bool { return !c.isStatic(e) })
	case *ast.UnaryExpr:
		_, literal := ast.Unparen(e.X).(*ast.CompositeLit)
		return e.Op == token.AND && literal && c.isStatic(e.X)
	case *ast.FuncLit:
		return len(c.usage.Func(e).Free) == 0
	case *ast.CallExpr:
		_, isError := c.errorLiteral(e)
		return isError && c.fn.body == nil
	case *ast.SelectorExpr:
		if c.isMethod(e) {
			return false
		}
	}
	_, isFunc := c.info.Uses[syntax.Name(ast.Unparen(e))].(*types.Func)
	return isFunc
}

// write lays out a static expression as a t. An error that it makes gets the given name.
func (c *frame) write(o *object, offset int64, e ast.Expr, t types.Type, name string) {
	c.pos = e.Pos()
	typ := c.coreType(t)
	c.assignable(operand{typ: c.typeOf(e)}, t)
	if v := c.info.Types[e].Value; v != nil {
		c.constantType(e, t, v)
		c.writeConstant(o, offset, typ, v)
		return
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		c.write(o, offset, e.X, t, name)
	case *ast.CompositeLit:
		if !typ.Kind().IsView() {
			c.writeElements(o, offset, e, t, name)
		} else {
			o.putView(offset, typ, c.pointee(e, t, name))
		}
	case *ast.CallExpr:
		message, _ := c.errorLiteral(e)
		o.put(offset, typ.Size(), c.sentinel(e, name, message))
	default:
		if !c.info.Types[e].IsNil() {
			o.put(offset, typ.Size(), c.numberOf(c.expr(e)))
		}
	}
}

// pointee lays out what a literal of a slice or pointer type refers to.
func (c *frame) pointee(e *ast.CompositeLit, t types.Type, name string) *object {
	if is[*types.Slice](t) {
		array := c.backingArray(e, t)
		target := c.newObject(array)
		c.writeElements(target, 0, e, array, name)
		return target
	}
	target := c.newObject(elemOf(t))
	if is[*types.Slice](elemOf(t)) {
		target.putView(0, target.typ, c.pointee(e, elemOf(t), name))
	} else {
		c.writeElements(target, 0, e, elemOf(t), name)
	}
	return target
}

func (c *frame) writeElements(o *object, offset int64, e *ast.CompositeLit, t types.Type, name string) {
	typ := c.coreType(t)
	for i, element := range c.elements(e, t) {
		c.write(o, offset+typ.Offset(i), element, c.memberType(t, i), name)
	}
}

func (c *frame) writeConstant(o *object, offset int64, t *core.Type, v constant.Value) {
	switch t.Kind() {
	case op.String:
		if s := constant.StringVal(v); s != "" {
			text := c.objectOf(core.ArrayOf(len(s), core.U8))
			copy(text.bytes, s)
			o.putView(offset, t, text)
		}
	case op.Tuple:
		c.writeConstant(o, offset, t.Field(0).Type, constant.Real(v))
		c.writeConstant(o, offset+t.Offset(1), t.Field(1).Type, constant.Imag(v))
	default:
		o.put(offset, t.Size(), constantBits(t.Kind(), v))
	}
}
