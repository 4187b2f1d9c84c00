package specialize

// Keys are on trial. The iterations of a loop form a group, and so do the
// versions of a function. A member earns its place by deciding a branch on a
// static datum that the group has not used before, as each instruction of a guest
// program does. Idle members get a small allowance plus a multiple of the earners.
//
// Effort is rationed too. It counts work, and more for each instruction drafted.
// A member that dispatches on a new opcode may cost what it likes, and pays for a
// few that do not; any other datum buys a little, up to a limit. So the effort
// and the residual program stay proportional to the guest program, and plain
// computation on static data is mostly left for run time. A group that outgrows
// either allowance gives up the key that is to blame.

import (
	"hash/fnv"
	"slices"

	"github.com/residua/residua/core"
)

const (
	idleShare  = 3    // idle members, and idle effort, allowed for each unit earned
	freeTrips  = 1024 // members allowed while they leave no code at all
	earnLevels = 4    // how many enclosing groups one datum counts for

	instrEffort = 20      // of drafting an instruction
	idleEffort  = 24_000  // allowed before anything is earned
	datumEffort = 300     // allowed for each earner that dispatches on no opcode
	dataEffort  = 150_000 // and for all of those together
)

type group struct {
	keys     []key
	mask     uint64 // the keys that have been given up
	trips    int    // idle members allowed
	pardons  int    // how often its allowances have doubled for want of a key to blame
	directed bool   // whether a directive names its keys
	members  []*trial
	started  int
	earners  int
	useful   int              // the effort of the members that dispatch
	waste    int              // and of the others
	code     bool             // whether any has drafted an instruction
	used     map[int32]uint64 // a bit for each origin
	where    position
}

// A trial is a member of a group.
type trial struct {
	group      *group
	keys       []*node
	hash       uint64
	cost       int
	earned     bool
	dispatches bool // whether it earned by an opcode
	size       int  // instructions drafted, and calls unfolded
	tested     bool // whether a static test could have ended the loop
	forked     bool // whether it took a dynamic branch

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

// charge counts a drafted instruction against the trials of the path,
// unless an earlier evaluation of the version drafted as many.
func (u *unit) charge() {
	u.drafted++
	counts := u.first || u.drafted > u.current.drafted
	u.current.drafted = max(u.current.drafted, u.drafted)
	for l := u.trial; l != nil && counts; l = l.outer {
		l.size, l.group.code = l.size+1, true
		l.expend(instrEffort)
	}
}

// settle counts the work since it last did so against the trials that the path was in.
func (u *unit) settle() {
	for l := u.billed; l != nil && u.first; l = l.outer {
		l.expend(int(u.usage[WorkUnits] - u.billedWork))
	}
	u.billed, u.billedWork = u.trial, u.usage[WorkUnits]
}

func (t *trial) expend(effort int) {
	t.cost += effort
	if t.dispatches {
		t.group.useful += effort
	} else {
		t.group.waste += effort
	}
}

// decide notes that control has been decided by a datum, which an operand of the running function came from.
func (u *unit) decide(origin int32, operand core.Value) {
	if origin != 0 && origin != u.lastOrigin {
		u.earn(origin, u.relevance.of(u.fn, operand)&opcode != 0)
	}
}

// lookUp counts an index into one of the program's own tables as an opcode, if what it selects decides
// a dispatch. A table of handlers has too few entries to earn for a guest program.
func (u *unit) lookUp(in *core.Instr, table *object, index *node) {
	if index.origin != 0 && table.kind == constantData && table.image < len(u.program.Data) &&
		u.relevance.of(u.fn, in.Results[0])&(opcode|fetch) != 0 {
		u.earn(index.origin, true)
	}
}

func (u *unit) earn(origin int32, isOpcode bool) {
	u.lastOrigin = origin
	for l, level := u.trial, 0; l != nil && level < earnLevels; l, level = l.outer, level+1 {
		g := l.group
		if g.used == nil {
			g.used = map[int32]uint64{}
		}
		word, bit := g.used[origin/64], uint64(1)<<(origin%64)
		if word&bit != 0 {
			continue
		}
		g.used[origin/64] = word | bit
		if !l.earned {
			l.earned, g.earners = true, g.earners+1
		}
		if !l.dispatches && (isOpcode || g.directed) {
			l.dispatches, g.useful, g.waste = true, g.useful+l.cost, g.waste-l.cost
			u.reward(origin)
		}
	}
}

func (g *group) overgrown() bool {
	trips := g.trips
	if !g.code {
		trips = max(trips, freeTrips)
	}
	effort := idleEffort + idleShare*g.useful + min(datumEffort*g.earners, dataEffort)
	return g.started-g.earners > (trips+idleShare*g.earners)<<g.pardons || g.waste > effort<<g.pardons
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
				b.value(t.keys[i])
				if t.earned == earned && !seen[string(b)] {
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

// culprits returns the keys to give up, as a mask. It may be empty: a directive
// is overruled only in favour of a program counter.
func (g *group) culprits() (mask uint64) {
	novel, total := g.novelty()
	best := -1
	for i, k := range g.keys {
		switch {
		case total[i] < 2 || k.named && (k.lead || g.earners == 0):
		case g.earners == 0 || g.useful == 0:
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
