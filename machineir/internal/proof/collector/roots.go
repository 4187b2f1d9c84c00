package collector

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/internal/proof/fault"
)

// roots is what is sure to be rooted at one point of a function.
type roots struct {
	words    [abi.RootWords]mir.Value
	stack    []mir.Value // what the function has pushed; it is never changed in place
	untested int         // the words that it has pushed, and not popped, since it tested RootLimit
	stale    bool        // whether a safe point has passed since the transfer area was filled
	reached  bool
}

// meet keeps what also holds on another path, and reports whether that changed anything.
func (r *roots) meet(other *roots) (changed bool) {
	if !r.reached {
		*r = *other
		return true
	}
	for i, v := range r.words {
		if v != mir.NoValue && v != other.words[i] {
			r.words[i], changed = mir.NoValue, true
		}
	}
	changed = changed || other.untested > r.untested || other.stale && !r.stale
	r.untested, r.stale = max(r.untested, other.untested), r.stale || other.stale
	return changed
}

// checkRoots follows the roots through the function. A block is walked again only when a later edge
// to it takes a root away, and that can happen only once for each root word.
func (c *Checker) checkRoots() {
	live := c.liveAfterSafePoints()
	entering, waiting := make([]roots, len(c.f.Blocks)), make([]bool, len(c.f.Blocks))
	entering[0].reached, waiting[0] = true, true
	for again := true; again; {
		again = false
		for _, c.block = range c.flow.Order() {
			if !waiting[c.block] {
				continue
			}
			waiting[c.block] = false
			r := entering[c.block]
			c.walk(&r, live)
			for _, next := range c.flow.Succs(c.block) {
				if entering[next].meet(&r) {
					waiting[next], again = true, again || c.flow.Rank(next) <= c.flow.Rank(c.block)
				}
				if !slices.Equal(entering[next].stack, r.stack) {
					c.refuse(fault.Root, mir.NoValue, "the root stack differs between the edges to b%d", next)
				}
			}
		}
	}
}

func (c *Checker) walk(r *roots, live map[mir.Value][]mir.Value) {
	var pushed, sent []mir.Value
	var top mir.Value // the pointer that RootTop was last set to, or loaded as
	for _, v := range c.f.Blocks[c.block].Code {
		in := &c.f.Instrs[v]
		switch {
		case in.Op == mir.Store && c.accessed(in).word == abi.Roots:
			r.words[c.accessed(in).offset/8] = in.Args[1]
		case in.Op == mir.Store && c.accessed(in).word == abi.RootTop:
			if c.accessed(in).offset != 8*int64(len(pushed)) {
				c.refuse(fault.Root, v, "it is not the next word of the root stack")
			}
			pushed = append(pushed, in.Args[1])
		case in.Op == mir.CtxStore && in.Imm == abi.RootTop:
			c.moveTop(r, v, pushed)
			pushed, top = nil, in.Args[0]
		case in.Op == mir.CtxLoad && in.Imm == abi.RootTop:
			top = v
		case in.Op == mir.CtxStore && in.Imm >= 0 && c.f.Type(in.Args[0]) == mir.Ptr:
			sent = append(sent, in.Args[0])
		case in.Op == mir.CtxLoad && in.Imm >= 0 && in.Type == mir.Ptr && r.stale && c.f != c.p.Funcs[0]:
			c.refuse(fault.Root, v, "the pointer lay in the transfer area during a safe point")
		case in.Op == mir.Call:
			sent = nil
		}
		after, isSafePoint := live[v]
		if isSafePoint {
			if in.Op == mir.Call {
				r.words = [abi.RootWords]mir.Value{}
			}
			if in.Op == mir.Call && r.untested > 0 || len(pushed) > 0 {
				c.refuse(fault.Root, v, "a push is unfinished, or has not been tested against RootLimit")
			}
			c.requireRooted(r, v, after)
			c.requireRooted(r, v, sent)
		}
		if in.Op == mir.Exit || in.Op == mir.Call {
			sent, r.stale = nil, false
		}
		r.stale = r.stale || isSafePoint && in.Op == mir.Poll
	}
	if tested, ok := c.limitTest(c.block); ok && tested == c.placeOf(top) {
		r.untested = 0
	}
	end := &c.f.Blocks[c.block].End
	if len(r.stack) > 0 && (end.Kind == mir.Return || end.Kind == mir.TailCall) {
		c.refuse(fault.Root, mir.NoValue, "the function leaves with a push that it has not popped")
	}
}

// moveTop follows a store to RootTop, which ends a push or is a pop.
func (c *Checker) moveTop(r *roots, v mir.Value, pushed []mir.Value) {
	switch offset := c.placeOf(c.f.Instrs[v].Args[0]).offset; {
	case offset == 8*int64(len(pushed)) && r.untested == 0:
		r.stack, r.untested = slices.Concat(r.stack, pushed), len(pushed)
	case len(pushed) == 0 && offset%8 == 0 && -8*int64(len(r.stack)) <= offset && offset < 0:
		r.stack, r.untested = r.stack[:len(r.stack)+int(offset/8)], max(r.untested+int(offset/8), 0)
	default:
		c.refuse(fault.Root, v, "RootTop moves by what was not pushed")
	}
}

func (c *Checker) requireRooted(r *roots, point mir.Value, pointers []mir.Value) {
	for _, v := range pointers {
		for c.f.Instrs[v].Op == mir.PtrAdd {
			v = c.f.Instrs[v].Args[0]
		}
		if !c.mortal[v] || slices.Contains(r.words[:], v) || slices.Contains(r.stack, v) {
			continue
		}
		keeps := func(root mir.Value) bool { return root != mir.NoValue && c.keepsAlive(root, v) }
		if !slices.ContainsFunc(r.words[:], keeps) && !slices.ContainsFunc(r.stack, keeps) {
			c.refuse(fault.Root, point, "nothing keeps v%d alive", v)
		}
	}
}

// liveAfterSafePoints returns, for each safe point, the pointers that are used after it and may need a root.
func (c *Checker) liveAfterSafePoints() map[mir.Value][]mir.Value {
	live, pauses := map[mir.Value][]mir.Value{}, make([]bool, len(c.f.Blocks))
	for _, b := range c.flow.Order() {
		requested := false
		for _, v := range c.f.Blocks[b].Code {
			in := &c.f.Instrs[v]
			if in.Op == mir.Exit || in.Op == mir.Poll && requested || in.Op == mir.Call && c.pausing[in.Imm] {
				live[v], pauses[b] = nil, true
			}
			requested = isRequest(in) || requested && in.Op != mir.Poll
		}
	}
	listed := make([]mir.BlockID, len(c.f.Instrs)) // 1 + the block in whose list a value is
	for b, set := range c.liveOut(pauses) {
		if !pauses[b] {
			continue
		}
		mark := mir.BlockID(b + 1)
		for _, v := range set {
			listed[v] = mark
		}
		use := func(v mir.Value) {
			if c.mortal[v] && listed[v] != mark {
				listed[v], set = mark, append(set, v)
			}
		}
		c.eachEndUse(mir.BlockID(b), use)
		for _, v := range slices.Backward(c.f.Blocks[b].Code) {
			listed[v] = 0
			if _, isSafePoint := live[v]; isSafePoint {
				set = slices.DeleteFunc(set, func(x mir.Value) bool { return listed[x] != mark })
				live[v] = slices.Clone(set)
			}
			for _, arg := range c.f.Instrs[v].Args {
				use(arg)
			}
		}
	}
	return live
}

// liveOut returns the pointers that are live at the end of each wanted block. It follows each use back to the definition.
func (c *Checker) liveOut(wanted []bool) [][]mir.Value {
	type use struct {
		value mir.Value
		block mir.BlockID
	}
	var uses []use
	for _, b := range c.flow.Order() {
		c.eachUse(b, func(v mir.Value) {
			if c.mortal[v] && c.f.Instrs[v].Block != b {
				uses = append(uses, use{v, b})
			}
		})
	}
	slices.SortFunc(uses, func(x, y use) int { return cmp.Compare(x.value, y.value) })
	out, liveAtEnd := make([][]mir.Value, len(c.f.Blocks)), make([]mir.Value, len(c.f.Blocks))
	var work []mir.BlockID
	for _, u := range uses {
		for work = append(work, c.flow.Preds(u.block)...); len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if liveAtEnd[b] == u.value {
				continue
			}
			liveAtEnd[b] = u.value
			if wanted[b] {
				out[b] = append(out[b], u.value)
			}
			if b != c.f.Instrs[u.value].Block {
				work = append(work, c.flow.Preds(b)...)
			}
		}
	}
	return out
}
