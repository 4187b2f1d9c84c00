// Package growth makes polyvariant specialization terminate: it decides when a key
// has too many values, and must be generalized.
//
// The versions of a loop form a group, and so do those of a function. A member is
// productive if it decides a branch on a static datum that the group has not used
// before. Static data is finite, so productive members are. The others are limited
// to a fixed number plus a multiple of the productive ones, and so is their effort,
// which counts work and drafted instructions. The residual program thus stays
// proportional to the guest program.
//
// Take an interpreter with the keys pc and sp, whose guest pushes in a loop:
//
//	pc    0  1  2  1  2  1  2 ...
//	sp    0  0  1  1  2  2  3 ...
//	new   +  +  +  -  -  -  - ...
//
// The first three members read new opcodes and are productive. The rest are not, and
// after 64 + 3*3 of them the group is past its limit. Among them pc has no value
// that a productive member lacks, and sp has dozens, so sp is generalized.
package growth

import (
	"hash/fnv"
	"slices"

	"github.com/residua/residua/core/specialize/internal/partial"
)

// The limits of a group. None affects what the residual program computes.
const (
	// unproductiveShare is how many unproductive members, and how much of their effort, each productive
	// one allows. A guest instruction is commonly reached with two or three stack depths or tags.
	unproductiveShare = 3
	// FreeTrips is how many members may leave no code at all. Such a loop fills a table or
	// computes a constant; the tables of bytes and of ten-bit codes fit.
	FreeTrips = 1024

	// instrEffort is the effort of a drafted instruction, where evaluating one is 1: the later
	// stages of the compiler spend that much more on it.
	instrEffort = 20
	// baseEffort is allowed before any member is productive: about 1,000 residual instructions,
	// which is what a first-level instruction cache holds a few times over.
	baseEffort = 24_000
	// datumEffort is allowed for each productive member that dispatches on no opcode: the dozen
	// instructions of a node of a decision tree. dataEffort caps their sum, at 500 such nodes.
	datumEffort = 300
	dataEffort  = 150_000
)

// A Group is the versions of one loop or function.
type Group struct {
	Keys        []partial.Key
	Generalized uint64 // the keys that have been generalized
	Trips       int    // unproductive members allowed
	Directed    bool   // whether a directive names its keys
	Where       partial.Position

	Members        []*Member
	Started        int              // members that have been evaluated
	Productive     int              // members that are productive
	doublings      int              // how often its limits have doubled for want of a key to generalize
	dispatchEffort int              // the effort of the members that dispatch
	otherEffort    int              // and of the others
	code           bool             // whether any has drafted an instruction
	used           map[int32]uint64 // a bit for each origin
}

// A Member is one version in a group.
type Member struct {
	Group      *Group
	Keys       []*partial.Value
	Hash       uint64
	cost       int
	Productive bool // whether it has decided a branch on a datum that is new to the group
	dispatches bool // whether that datum is an opcode
	Size       int  // instructions drafted, and calls unfolded
	Tested     bool // whether a static test could have ended the loop
	Forked     bool // whether it took a dynamic branch

	// Of a recursive function.
	Call   bool
	Shared bool            // whether it has been given a residual function
	Sites  map[uint64]bool // the calls that unfold it
}

// A Nest lists the members that a path is in, innermost first. It may be nil.
type Nest struct {
	*Member
	Outer *Nest
}

// Without returns an empty group like g, less the keys in a mask.
func (g *Group) Without(mask uint64) Group {
	return Group{Keys: g.Keys, Generalized: g.Generalized | mask, Trips: g.Trips, Directed: g.Directed, Where: g.Where}
}

// Add makes a member for the values of the keys, which identity encodes.
func (g *Group) Add(keys []*partial.Value, identity []byte) *Member {
	h := fnv.New64a()
	h.Write(identity)
	t := &Member{Group: g, Keys: keys, Hash: h.Sum64()}
	g.Members = append(g.Members, t)
	return t
}

// IsKey reports whether key i has not been generalized.
func (g *Group) IsKey(i int) bool { return g.Generalized>>i&1 == 0 }

// ChargeInstr counts a drafted instruction against each member.
func (l *Nest) ChargeInstr() {
	for ; l != nil; l = l.Outer {
		l.Size, l.Group.code = l.Size+1, true
		l.expend(instrEffort)
	}
}

// ChargeWork counts work units against each member.
func (l *Nest) ChargeWork(units int) {
	for ; l != nil; l = l.Outer {
		l.expend(units)
	}
}

func (t *Member) expend(effort int) {
	t.cost += effort
	if t.dispatches {
		t.Group.dispatchEffort += effort
	} else {
		t.Group.otherEffort += effort
	}
}

// Consume notes that the datum at an origin has decided a branch. It reports whether that made some member dispatch.
func (l *Nest) Consume(origin int32, isOpcode bool) (dispatched bool) {
	for ; l != nil; l = l.Outer {
		g := l.Group
		if g.used == nil {
			g.used = map[int32]uint64{}
		}
		word, bit := g.used[origin/64], uint64(1)<<(origin%64)
		if word&bit != 0 {
			continue
		}
		g.used[origin/64] = word | bit
		if !l.Productive {
			l.Productive, g.Productive = true, g.Productive+1
		}
		if !l.dispatches && (isOpcode || g.Directed) {
			l.dispatches, g.dispatchEffort, g.otherEffort = true, g.dispatchEffort+l.cost, g.otherEffort-l.cost
			dispatched = true
		}
	}
	return dispatched
}

// Review returns the keys to generalize, as a mask, if the group is past its limits.
// If it is, but no key may be generalized, the limits double.
func (g *Group) Review() uint64 {
	if !g.exceeded() {
		return 0
	}
	mask := g.keysToGeneralize()
	if mask == 0 {
		g.doublings++
	}
	return mask
}

func (g *Group) exceeded() bool {
	trips := g.Trips
	if !g.code {
		trips = max(trips, FreeTrips)
	}
	effort := baseEffort + unproductiveShare*g.dispatchEffort + min(datumEffort*g.Productive, dataEffort)
	return g.Started-g.Productive > (trips+unproductiveShare*g.Productive)<<g.doublings || g.otherEffort > effort<<g.doublings
}

// valueCounts returns, for each key, how many values it has only in unproductive members, and how many in all.
func (g *Group) valueCounts() (novel, total []int) {
	novel, total = make([]int, len(g.Keys)), make([]int, len(g.Keys))
	var b partial.KeyBuffer
	for i := range g.Keys {
		seen := map[string]bool{}
		for _, earned := range []bool{true, false} {
			for _, t := range g.Members {
				b = b[:0]
				b.Value(t.Keys[i])
				if t.Productive == earned && !seen[string(b)] {
					seen[string(b)] = true
					total[i]++
					if !earned {
						novel[i]++
					}
				}
			}
		}
	}
	return novel, total
}

// keysToGeneralize returns the keys to generalize, as a mask. It may be empty: a directive
// is overruled only in favour of a program counter.
func (g *Group) keysToGeneralize() (mask uint64) {
	novel, total := g.valueCounts()
	best := -1
	for i, k := range g.Keys {
		switch {
		case total[i] < 2 || k.Named && (k.IsCounter || g.Productive == 0):
		case g.Productive == 0 || g.dispatchEffort == 0:
			mask |= 1 << i
		case best < 0 || g.Keys[best].IsCounter && !k.IsCounter || g.Keys[best].IsCounter == k.IsCounter && novel[i] > novel[best]:
			best = i
		}
	}
	if best >= 0 {
		return 1 << best
	}
	return mask
}

// MostVaried returns the key that has taken the most new values, or nil.
func (g *Group) MostVaried() *partial.Key {
	novel, total := g.valueCounts()
	if len(novel) == 0 || slices.Max(total) < 2 {
		return nil
	} else if slices.Max(novel) > 1 {
		total = novel
	}
	return &g.Keys[slices.Index(total, slices.Max(total))]
}

// Largest returns the group with the most members, or nil.
func Largest(groups []*Group) (largest *Group) {
	for _, g := range groups {
		if largest == nil || len(g.Members) > len(largest.Members) {
			largest = g
		}
	}
	return largest
}
