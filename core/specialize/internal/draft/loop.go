package draft

import (
	"slices"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// A Loop is a loop in one scope. It has one version of its header, an
// iteration, for each combination of its keys' static values. The functions that
// a frame reaches by tail calls are loops of that frame.
type Loop struct {
	growth.Group
	At         *analysis.Point
	Loop       int32 // graph.None for a function that is tail-called
	Identity   string
	Outer      *Version
	OuterNest  *growth.Nest
	Iterations Iterations
	Entries    []*Version // those that lead into it from outside
	Interprets bool
	Abandoned  bool
	Lost       []LostKey // why keys were generalized
	Jumps      JumpTargets
}

// A LostKey is a key that was generalized.
type LostKey struct {
	Name   string
	Grew   bool             // whether for taking too many values, not for being dynamic
	Values []*partial.Value // of all the keys, when some were dynamic
	Index  int
}

// Note records, for the report, why the keys in a mask were generalized.
func (inst *Loop) Note(mask uint64, why LostKey) {
	for i, k := range inst.Keys {
		if mask>>i&1 != 0 && (why.Grew || why.Values != nil && inst.Interprets) {
			why.Name, why.Index = k.Name, i
			inst.Lost = append(slices.Clip(inst.Lost), why)
		}
	}
}

// Tier says how a loop deals with a dynamic program counter.
type Tier uint8

const (
	Likely Tier = iota
	Complete
	Generic
)

// JumpTargets is what an instance knows of where its computed jumps go.
type JumpTargets struct {
	Tier           Tier
	Faster, Slower *Loop
	Dispatchers    []*Version
	Saved          []SavedAddress
	seen           map[string]bool
	addends        []uint64 // what is added to a saved address on its way to the header
	start          bool     // whether the loop is entered with a dynamic program counter
	Regions        []Region // of the complete tier: where the generic one reads static opcodes
	mapped         bool     // whether the code starts at another address than zero
	// Foreign, of the generic tier, says that it runs code which is not static.
	Foreign bool
	Latches []*Version // that go round the generic tier, while it is not foreign
}

// A Region is the values of a program counter that lie in some static code.
type Region struct{ Base, Length int64 }

// The longest code that gets a complete jump table, and the longest if there are likely targets to try first.
// Such a table has a second version of every instruction, each a merge of all paths. Where the likely
// targets take nearly all jumps, that is worth it only for code that a byte can address; otherwise for what two bytes can.
const (
	maxTable         = 1 << 16
	maxFallbackTable = 1 << 8
)

// Table returns the regions that the complete tier has a jump table for.
func (j *JumpTargets) Table() []Region {
	likely, limit := &j.Faster.Jumps, int64(maxTable)
	if len(likely.Saved) > 0 && !(likely.start && likely.mapped) {
		limit = maxFallbackTable
	}
	if slices.ContainsFunc(j.Regions, func(r Region) bool { return r.Length > limit }) {
		return nil
	}
	return j.Regions
}

// Tabulated reports whether the loop is a generic tier that only a program counter outside all code gets to.
func (inst *Loop) Tabulated() bool {
	j := &inst.Jumps
	return j.Tier == Generic && !j.Foreign && j.Faster.Jumps.Table() != nil
}

// A SavedAddress is the keys of an iteration with one replaced by a value that went to memory.
type SavedAddress struct {
	keys  []*partial.Value
	index int
}

func (j *JumpTargets) changed() {
	for _, v := range j.Dispatchers {
		v.Invalidate()
	}
}

// Expect notes how the dynamic program counter n, which may be nil, arrives.
func (j *JumpTargets) Expect(n *partial.Value, entering bool) {
	var addend uint64
	if n != nil && n.Form == partial.Result && n.Def.Op == op.Add && n.Def.Args[1].Form == partial.Constant {
		addend = n.Def.Args[1].Bits
	}
	if entering && !j.start || !slices.Contains(j.addends, addend) {
		j.start = j.start || entering
		if !slices.Contains(j.addends, addend) {
			j.addends = append(j.addends, addend)
		}
		j.changed()
	}
}

// LikelyTargets returns the values of the keys that a computed jump probably leads to. Nil stands for any value.
func (inst *Loop) LikelyTargets() (targets [][]*partial.Value) {
	for _, s := range inst.Jumps.Saved {
		for _, addend := range inst.Jumps.addends {
			keys, pc := slices.Clone(s.keys), s.keys[s.index]
			keys[s.index] = partial.Scalar(pc.Type, pc.Type.Kind().Wrap(pc.Bits+addend))
			targets = append(targets, keys)
		}
	}
	if inst.Jumps.start && !inst.Jumps.mapped {
		keys := make([]*partial.Value, len(inst.Keys))
		for i, k := range inst.Keys {
			if k.Type.Kind().IsInt() {
				keys[i] = partial.ZeroOf(k.Type)
			}
		}
		targets = append(targets, keys)
	}
	return targets
}

// Iterations finds a loop's versions by their keys. A program counter is a small
// number that mostly determines the other keys, so the first version for each is in a slice.
type Iterations struct {
	first  []*Version
	others map[string]*Version
	Count  int
}

// position returns where a version with these keys belongs in first, or -1.
func (t *Iterations) position(keys []*partial.Value) int {
	const slack = 1024
	if len(keys) == 0 || keys[0] == nil || keys[0].Form != partial.Constant || keys[0].Bits > uint64(8*t.Count+slack) {
		return -1
	}
	return int(keys[0].Bits)
}

// Find returns the version for the keys, which identity encodes, or nil.
func (t *Iterations) Find(keys []*partial.Value, identity partial.KeyBuffer) *Version {
	equal := func(a, b *partial.Value) bool { return a == b || a != nil && b != nil && partial.Same(a, b) }
	if i := t.position(keys); 0 <= i && i < len(t.first) && t.first[i] != nil && slices.EqualFunc(t.first[i].Member.Keys, keys, equal) {
		return t.first[i]
	}
	return t.others[string(identity)]
}

// Add records the version for the keys, which identity encodes.
func (t *Iterations) Add(keys []*partial.Value, identity partial.KeyBuffer, v *Version) {
	i := t.position(keys)
	t.Count++
	if i >= len(t.first) {
		t.first = append(t.first, make([]*Version, i+1-len(t.first))...)
	}
	if i >= 0 && t.first[i] == nil && !v.Dispatcher {
		t.first[i] = v
		return
	} else if t.others == nil {
		t.others = map[string]*Version{}
	}
	t.others[string(identity)] = v
}
