package trace

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/residua/residua/core/op"
)

// The limits on one node's trees. Past them, a decision delegates the cases that it lacks.
const (
	maxCases        = 6
	maxKeyCases     = 48 // A return has a case for each caller.
	maxClosureCases = 3  // A VM may make a new one for each object, such as an iterator.
	maxTreeOps      = 10000
)

// maxInlining is how many guest calls deep a function still gets nodes of its own.
const maxInlining = 4

// A Profile is the graph of the guest positions that some recordings have passed.
type Profile struct {
	// Nodes lists the nodes in the order in which they were met.
	Nodes []*Node
	// Version rises whenever a tree gains a path.
	Version int

	byPlace map[place]*Node
	ops     atomic.Int64
	// promised holds the first value that was seen at each promised address, if promises are checked.
	promised map[unsafe.Pointer]Words
}

// Size estimates the bytes that the profile holds. It needs no lock.
func (p *Profile) Size() int { return 256 * int(p.ops.Load()) }

type place struct {
	key    Key
	caller *Node
}

// A Node is a guest position, as reached by one chain of guest calls.
type Node struct {
	Key    Key
	Caller *Node // the position that called this one's function, if the recording saw it
	Depth  int   // the length of that chain
	Index  int   // in the profile's list
	// Tree holds the traces of its iteration, and After those that find the next position when Go has carried it out.
	Tree, After *Segment

	profile *Profile
	size    int // the operations in its trees
}

// Root returns the node of a position whose caller is not known.
func (p *Profile) Root(key Key) *Node { return p.node(key, nil) }

func (p *Profile) node(key Key, caller *Node) *Node {
	n := p.byPlace[place{key, caller}]
	if n != nil {
		return n
	}
	n = &Node{Key: key, Caller: caller, Index: len(p.Nodes), profile: p}
	if caller != nil {
		n.Depth = caller.Depth + 1
	}
	if p.byPlace == nil {
		p.byPlace = map[place]*Node{}
	}
	p.byPlace[place{key, caller}], p.Nodes = n, append(p.Nodes, n)
	return n
}

// successor returns the node of the position that follows n.
//
// The keys do not say what is a call, so it guesses: a move to the start of other code is one, unless that
// code is already in the chain. A wrong guess only makes two positions share a node, or not share one.
func (n *Node) successor(key Key) *Node {
	for at := n; at != nil; at = at.Caller {
		if at.Key.Code == key.Code {
			return n.profile.node(key, at.Caller)
		}
	}
	if key.Integers[0] <= 0 && n.Depth < maxInlining {
		return n.profile.node(key, n)
	}
	return n.profile.Root(key)
}

// insert adds a trace to one of the node's trees, and returns the segment in which it ends there.
// Equal decisions lead to equal segments, so only the part after the first new case is added.
func (n *Node) insert(root **Segment, trace []*Segment) *Segment {
	if trace == nil {
		return nil
	}
	var parent *Segment
	for s := *root; s != nil; {
		if s.Outcome > ByType { // Another goroutine has changed a flag since the tree was found to lack this trace.
			return s
		}
		parent, trace = s, trace[1:]
		i := slices.IndexFunc(s.Cases, func(c *Segment) bool { return c.Value == trace[0].Value && c.Concrete == trace[0].Concrete })
		if i < 0 || trace[0].isOther {
			break
		}
		s = s.Cases[i]
	}
	if parent != nil && (n.size > maxTreeOps || len(parent.Cases) >= parent.maxCases()) {
		parent.full = true
		trace = []*Segment{{Outcome: Delegate, Pos: parent.Pos, Reason: "it takes too many paths", isOther: true}}
	}
	if trace[0].isOther && parent.Otherwise != nil {
		return parent.Otherwise
	}
	for _, s := range trace {
		switch {
		case parent == nil:
			*root = s
		case s.isOther:
			parent.Otherwise = s
		default:
			parent.Cases = append(parent.Cases, s)
		}
		s.Count, n.size, parent = 1, n.size+len(s.Ops), s
		n.profile.ops.Add(int64(len(s.Ops)))
	}
	keep(trace)
	n.profile.Version++
	return parent
}

func (s *Segment) maxCases() int {
	switch {
	case s.ofKey:
		return maxKeyCases
	case s.ofClosure:
		return maxClosureCases
	}
	return maxCases
}

// keep moves the operations of a trace out of the writer's buffers, and gives each access its samples. Each
// sort of thing goes in one array, which the collector marks quickly.
func keep(trace []*Segment) {
	var ops, operands, accesses int
	for _, s := range trace {
		for i := range s.Ops {
			ops, operands = ops+1, operands+len(s.Ops[i].Args)
			if s.Ops[i].isAccess() {
				accesses++
			}
		}
	}
	all, refs, samples := make([]Op, 0, ops), make([]Ref, 0, operands), make([]Samples, accesses)
	for _, s := range trace {
		all = append(all, s.Ops...)
		s.Ops = all[len(all)-len(s.Ops):]
		for i := range s.Ops {
			o := &s.Ops[i]
			refs = append(refs, o.Args...)
			o.Args = refs[len(refs)-len(o.Args):]
			if o.isAccess() {
				o.Samples, samples = &samples[0], samples[1:]
			}
		}
	}
}

func (o *Op) isAccess() bool { return o.Op == op.Load || o.Op == op.Store || o.Op == op.AtomicLoad }

// Ends visits the last segment of each trace in a tree.
func (s *Segment) Ends(visit func(*Segment)) {
	switch {
	case s == nil:
	case s.Outcome > ByType:
		visit(s)
	default:
		for _, c := range s.Cases {
			c.Ends(visit)
		}
		s.Otherwise.Ends(visit)
	}
}

// Rank sorts the cases in a tree from the most frequent, and adds up how the runs through each segment ended.
func (s *Segment) Rank() {
	if s == nil {
		return
	}
	s.Delegated, s.Traced = 0, 0
	switch s.Outcome {
	case Delegate:
		s.Delegated = s.Count
	case Continue, Leave:
		s.Traced = s.Count
	}
	slices.SortStableFunc(s.Cases, func(a, b *Segment) int { return b.Count - a.Count })
	for _, c := range append(slices.Clip(s.Cases), s.Otherwise) {
		if c != nil {
			c.Rank()
			s.Delegated, s.Traced = s.Delegated+c.Delegated, s.Traced+c.Traced
		}
	}
}

// Successors visits the ends of the node's traces that lead to a node.
func (n *Node) Successors(visit func(end *Segment)) {
	for _, tree := range [...]*Segment{n.Tree, n.After} {
		tree.Ends(func(end *Segment) {
			if end.Next != nil {
				visit(end)
			}
		})
	}
}
