package check

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// memory lists the goals of each load, store and block copy.
type memory struct {
	*cells
	copy     blockCopy
	accesses int
}

// access handles a load or a store. Its class says what it claims to touch, and the claim is checked.
func (c *memory) access(v mir.Value, in *mir.Instr) {
	if in.Op == mir.MemZero || in.Op == mir.MemMove || in.Op == mir.LoadAtomic {
		c.refuse(fault.Bounds, "%v is not final Machine IR", in.Op)
	}
	c.accesses++
	p, stores := c.pointer(in.Args[0]), in.Type == mir.Void
	p.Offset = p.Offset.Plus(in.Imm)
	switch {
	case in.Type == mir.Ptr:
		c.loadCell(v, p, c.route(p, Use{Purpose: ToCell}))
	case in.Op == mir.Store && changesViews(c.f, in) && in.Memory != mir.Pointers:
		c.storeCell(p, in, c.route(p, Use{Purpose: ToCell}))
	case stores && in.Memory == mir.Pointers && c.f.Implements == mir.Nop:
		c.extendCopy(in)
	case stores:
		c.storeBytes(in, p)
	default:
		c.loadBytes(v, in, p)
	}
}

func (c *memory) storeBytes(in *mir.Instr, p Pointer) {
	if p.Layout != c.types.Byte && in.Op == mir.Store && c.f.Type(in.Args[1]) == mir.I64 && (p.Offset.Len() == 0 || c.f.Instrs[in.Args[1]].Op == mir.Const) {
		if r := c.route(p, Use{Purpose: ToWord}); !r.Empty { // An object is cleared word by word.
			c.storeCell(p, in, r)
			return
		}
	}
	c.requireWritable(p)
	bytes := Use{Type: Type{Layout: c.types.Byte}}
	if _, field := c.theory.Split(p.Offset, max(p.Layout.Size, 1)); len(p.Layout.Members) == 0 || field.Len() > 0 || in.Op == mir.StoreMasked {
		position, size, _ := c.convert(p, bytes)
		c.requireBytes(in, position, size)
		return
	}
	// A store to some fields may pass from a struct to the one around it, so it is taken a word at a time.
	for left := c.widthOf(in); left > 0; {
		n := min(left, 8-p.Offset.Constant().Low()&7)
		position, size, _ := c.convert(p, bytes)
		c.requireWithin(position, size.Plus(-n))
		p.Offset, left = p.Offset.Plus(n), left-n
	}
}

func (c *memory) loadBytes(v mir.Value, in *mir.Instr, p Pointer) {
	if in.Op == mir.Load && in.Type == mir.I64 {
		if at, known := p.Offset.Plus(-c.p.Data.TypeWords).Int64(); p.Region == c.data && known && c.isTypeWord(at) {
			c.setWord(v, c.typeWord(int(at/8)))
		} else if p.Layout != c.types.Byte && (in.Memory == mir.ViewWord || in.Memory == mir.Constant) {
			if r := c.route(p, Use{Purpose: ToWord, Sure: in.Memory == mir.ViewWord}); !r.Empty {
				c.loadCell(v, p, r)
				return
			}
		}
	}
	if p.Layout.IsInterface() {
		p = c.follow(p, c.route(p, Use{Purpose: ToRead}))
	}
	c.requireBytes(in, p.Offset, c.theory.Scale(p.Size, p.Layout.Size))
}

func (c *memory) isTypeWord(at int64) bool {
	return c.p.Source != nil && at%8 == 0 && 0 <= at && at/8 < int64(len(c.p.Source.Concretes))
}

// widthOf returns how many bytes an access touches or, if it is masked, each of its lanes does.
func (c *memory) widthOf(in *mir.Instr) int64 {
	t := in.Type
	if t == mir.Void {
		t = c.f.Type(in.Args[1])
	}
	switch in.Op {
	case mir.Load8S, mir.Load8U, mir.Store8:
		return 1
	case mir.Load16S, mir.Load16U, mir.Store16:
		return 2
	case mir.Load32S, mir.Load32U, mir.Store32:
		return 4
	case mir.LoadMasked, mir.StoreMasked:
		return int64(t.Lane().Size())
	}
	return int64(t.Size())
}

// requireBytes requires that the active lanes of an access lie in a region of so many bytes.
func (c *memory) requireBytes(in *mir.Instr, offset, size form) {
	each := c.widthOf(in)
	if in.Op != mir.LoadMasked && in.Op != mir.StoreMasked {
		c.requireWithin(offset, size.Plus(-each))
		return
	}
	for _, l := range c.anyLane().enabledBy(in.Args[len(in.Args)-1]) {
		c.requireWithin(c.theory.Add(offset, each, l.index), size.Plus(-each))
		g := &c.goals[len(c.goals)-1]
		g.Given, g.Premises = l.given, l.facts
	}
}

// A blockCopy is a row of stores of the class Pointers, which together must clear or copy whole elements.
type blockCopy struct {
	to, from mir.Value
	size     int64
	first    logic.Point
}

// continuesCopy reports whether an instruction is the next store of the copy in hand.
func (c *memory) continuesCopy(in *mir.Instr) bool {
	return in.Op == mir.Store && in.Memory == mir.Pointers && in.Args[0] == c.copy.to && in.Imm > 0
}

func (c *memory) extendCopy(in *mir.Instr) {
	value, from := &c.f.Instrs[in.Args[1]], mir.NoValue
	if c.copy.size == 0 {
		c.copy = blockCopy{to: in.Args[0], first: c.at}
	}
	whole := in.Op == mir.Store && 0 <= in.Imm && in.Imm <= c.copy.size
	if value.Op == mir.Load && value.Imm == in.Imm && c.loadedForCopy(in.Args[1]) {
		from = value.Args[0]
	} else if value.Op != mir.Const || value.Imm != 0 {
		whole = false
	}
	if !whole || c.copy.size > 0 && from != c.copy.from {
		c.refuse(fault.Pointer, "the store is no part of a whole copy")
	}
	c.copy.from, c.copy.size = from, max(c.copy.size, in.Imm+int64(value.Type.Size()))
}

// loadedForCopy reports whether only other loads lie between a load and the first store of the copy in hand.
func (c *memory) loadedForCopy(load mir.Value) bool {
	start := c.blocks[c.site.Block].span.From
	if c.f.Instrs[load].Block != c.site.Block || c.values[load].at > c.copy.first {
		return false
	}
	for _, v := range c.f.Blocks[c.site.Block].Code[(c.values[load].at-start)/2 : (c.copy.first-start)/2] {
		if c.f.Instrs[v].Op != mir.Load {
			return false
		}
	}
	return true
}

func (c *memory) finishCopy() {
	if b := c.copy; b.size > 0 {
		c.copy = blockCopy{}
		c.blockOp(b.to, b.from, linear.Const(b.size), mir.Pointers)
	}
}

// blockOp handles the copying of some bytes or, if there is no source, their clearing.
func (c *memory) blockOp(to, from mir.Value, bytes form, class mir.Memory) {
	whole := c.pointer(to)
	c.require(fault.Bounds, bytes)
	c.requireWritable(whole)
	source := Type{Layout: c.types.Byte, Access: ReadOnly}
	count := bytes
	if class != mir.Pointers {
		position, size, _ := c.convert(whole, Use{Type: Type{Layout: c.types.Byte}})
		c.requireElements(position, size, count)
	} else {
		c.closeView()
		c.state.forget(viewsChange)
		p := c.follow(whole, c.route(whole, Use{Purpose: ToBlock, Bytes: bytes}))
		c.requireWritable(p)
		count = c.element(Pointer{Region: p.Region, Offset: bytes}, 0)
		c.requireElements(c.element(p, 0), p.Size, count)
		source.Layout = p.Layout
		if p.Layout.Size == 0 {
			c.forbid(fault.Pointer)
		}
	}
	if from != mir.NoValue {
		position, size, _ := c.convert(c.pointer(from), Use{Type: source})
		c.requireElements(position, size, count)
	}
	if whole.InFrame && !whole.initialized.Has(c.at) && whole.Offset.IsZero() && bytes.Equal(c.theory.Scale(whole.Size, whole.Layout.Size)) {
		whole.initialized = c.here()
	}
}
