package specialize

// Keys are on trial. The iterations of a loop form a group, and so do the
// versions of a function. A member earns its place by deciding a branch on a
// static datum that the group has not used before, as each instruction of a guest
// program does. The others get a small allowance, plus a multiple of what was
// earned, so the residual program stays proportional to the static data. A group
// that outgrows this gives up the key that is to blame.

import (
	"hash/fnv"
	"slices"
)

const (
	idleShare  = 3    // idle members, and idle code, allowed for each unit earned
	idleCode   = 1024 // instructions allowed before anything is earned
	freeTrips  = 1024 // members allowed while they leave no code at all
	earnLevels = 4    // how many enclosing groups one datum counts for
)

type group struct {
	keys    []key
	mask    uint64 // the keys that have been given up
	trips   int    // idle members allowed
	members []*trial
	started int
	earners int
	useful  int // instructions drafted by earners
	waste   int // and by the others
	used    map[int32]struct{}
	where   position
}

// A trial is a member of a group.
type trial struct {
	group  *group
	keys   []*node
	hash   uint64
	cost   int
	earned bool
	tested bool // whether a static test could have ended the loop
	forked bool // whether it took a dynamic branch

	// Of a recursive function.
	call   bool
	shared bool            // whether it has been given a residual function
	sites  map[uint64]bool // the calls that unfold it
}

// A link lists the trials that a path is in, innermost first.
type link struct {
	*trial
	outer *link
}

func (g *group) add(keys []*node, identity []byte) *trial {
	h := fnv.New64a()
	h.Write(identity)
	t := &trial{group: g, keys: keys, hash: h.Sum64()}
	g.members = append(g.members, t)
	return t
}

func (g *group) holds(i int) bool { return g.mask>>i&1 == 0 }

// charge counts drafted instructions against the trials of the path.
func (u *unit) charge(n int) {
	if !u.first {
		return
	}
	for l := u.trial; l != nil; l = l.outer {
		if l.cost += n; l.earned {
			l.group.useful += n
		} else {
			l.group.waste += n
		}
	}
}

// decide notes that control has been decided by the constant n.
func (u *unit) decide(n *node) {
	if n.origin == 0 || n.origin == u.lastOrigin {
		return
	}
	u.lastOrigin = n.origin
	for l, level := u.trial, 0; l != nil && level < earnLevels; l, level = l.outer, level+1 {
		g := l.group
		if g.used == nil {
			g.used = map[int32]struct{}{}
		}
		before := len(g.used)
		if g.used[n.origin] = struct{}{}; len(g.used) > before && !l.earned {
			l.earned = true
			g.earners, g.useful, g.waste = g.earners+1, g.useful+l.cost, g.waste-l.cost
		}
	}
}

func (g *group) overgrown() bool {
	trips := g.trips
	if g.waste+g.useful == 0 {
		trips = max(trips, freeTrips)
	}
	return g.started-g.earners > trips+idleShare*g.earners || g.waste > max(idleCode, g.trips)+idleShare*g.useful
}

// novelty returns, for each key, how many values it has in idle members that it has in no earner.
func (g *group) novelty() (novel, total []int) {
	novel, total = make([]int, len(g.keys)), make([]int, len(g.keys))
	var b keyBuffer
	for i := range g.keys {
		seen := map[string]bool{}
		for _, earned := range []bool{true, false} {
			for _, t := range g.members {
				b = b[:0]
				if b.value(t.keys[i]); t.earned == earned && !seen[string(b)] {
					seen[string(b)] = true
					if total[i]++; !earned {
						novel[i]++
					}
				}
			}
		}
	}
	return novel, total
}

// culprits returns the keys to give up, as a mask. It may be empty: a directive
// is overruled only in favour of a program counter.
func (g *group) culprits() (mask uint64) {
	novel, total := g.novelty()
	best := -1
	for i, k := range g.keys {
		switch {
		case total[i] < 2 || k.named && (k.lead || g.earners == 0):
		case g.earners == 0:
			mask |= 1 << i
		case best < 0 || g.keys[best].lead && !k.lead || g.keys[best].lead == k.lead && novel[i] > novel[best]:
			best = i
		}
	}
	if best >= 0 {
		return 1 << best
	}
	return mask
}

// restless returns the key that has taken the most new values, or nil.
func (g *group) restless() *key {
	novel, total := g.novelty()
	if len(novel) == 0 || slices.Max(total) < 2 {
		return nil
	} else if slices.Max(novel) > 1 {
		total = novel
	}
	return &g.keys[slices.Index(total, slices.Max(total))]
}
