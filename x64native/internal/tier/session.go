package tier

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/x64native/internal/recompile"
	"github.com/residua/residua/x64native/internal/region"
	"github.com/residua/residua/x64native/internal/trace"
)

// A family is a profile with what has been learnt from its regions. The package's lock guards it.
type family struct {
	recorder *trace.Recorder
	profile  trace.Profile
	hints    region.Hints
	*progress
}

// progress is the part of a family that needs no lock. It does not keep the profile alive.
type progress struct {
	queue    recompile.Queue // It counts every region that is made.
	entries  atomic.Int32    // so far
	compiled atomic.Bool     // whether it has had a region for a loop
}

// newFamily returns nil if the library is not at hand.
func (l *Loop) newFamily() *family {
	r := l.recorder.Load()
	if r == nil {
		return nil
	}
	return &family{recorder: r, progress: new(progress)}
}

// adopt returns the family in a place, which it makes as newFamily does if there is none.
func (l *Loop) adopt(place *atomic.Pointer[family]) *family {
	f := place.Load()
	if f == nil {
		f = l.newFamily()
		place.Store(f)
	}
	return f
}

// isTooLarge reports whether a profile has outgrown what is compiled, so that recording more would only take memory.
func (l *Loop) isTooLarge(f *family) bool { return f.profile.Size() > l.policy.maxProfileBytes }

// isBusy reports whether a family, which may be nil, has a compilation to wait for.
func (p *progress) isBusy() bool { return p != nil && p.queue.Pending() }

// A session is one recording. It holds the package's lock only during each dry run, since an iteration may block or run the loop again.
type session struct {
	*Loop
	family *family
	state  unsafe.Pointer

	visits  []int32 // by node
	visited int     // how many nodes have any
	busiest *trace.Node
	key     trace.Key
	work    int  // the iterations so far, of which a long one counts as several
	learnt  bool // whether it has found a new path
}

// opsPerWork is the number of operations in a usual iteration.
const opsPerWork = 96

func (l *Loop) newSession(f *family, state unsafe.Pointer) *session {
	return &session{Loop: l, family: f, state: state}
}

// startSession also returns the node of the present position, as one whose caller is not known.
func (l *Loop) startSession(f *family, state unsafe.Pointer, key *trace.Key) (s *session, start *trace.Node) {
	s = l.newSession(f, state)
	s.locked(func(*trace.Recorder) { start = f.profile.Root(*key) })
	return s, start
}

// record records and carries out iterations from a position, or from wherever Go has got to after its
// iteration, until they stop showing new paths. It carries out at least one, and returns the last one's result.
func (s *session) record(n *trace.Node, after bool) (left int) {
	defer s.locked(func(r *trace.Recorder) { r.Release() })
	if after {
		n = s.dryRun(n, (*trace.Recorder).Arrival).successor
	}
	if n == nil {
		return s.step(s.state)
	}
	for lastNew := 0; n != nil && s.work < s.policy.longest && s.work-lastNew < s.policy.quiet+2*s.visited; {
		s.visit(n)
		run := s.dryRun(n, (*trace.Recorder).Iteration)
		isNew := run.isNew
		s.work, s.learnt = s.work+1+run.ops/opsPerWork, s.learnt || isNew
		left = s.step(s.state)
		if left != 0 || s.isTooLarge(s.family) {
			break
		}
		// Compiled code may delegate an iteration that could be traced, and must then know where Go has got to.
		if run.end != nil && (run.delegates || isNew) {
			run = s.dryRun(n, (*trace.Recorder).Arrival)
		}
		n = run.successor
		if isNew || run.isNew {
			lastNew = s.work
		}
		// Another goroutine may have changed what the dry run read.
		s.key = trace.Key{}
		if n != nil && (!s.Keys(s.state, &s.key) || s.key != n.Key) {
			break
		}
	}
	return left
}

func (s *session) visit(n *trace.Node) {
	for len(s.visits) <= n.Index {
		s.visits = append(s.visits, 0)
	}
	if s.visits[n.Index] == 0 {
		s.visited++
		s.table.heatOf(&n.Key.Code).within.Store(s.family.progress)
	}
	s.visits[n.Index]++
	if s.busiest == nil || s.visits[n.Index] > s.visits[s.busiest.Index] {
		s.busiest = n
	}
}

// An outcome is what a dry run has found.
type outcome struct {
	end              *trace.Segment
	successor        *trace.Node
	ops              int
	isNew, delegates bool
}

func (s *session) dryRun(n *trace.Node, run func(*trace.Recorder, *trace.Node, unsafe.Pointer) (*trace.Segment, error)) (o outcome) {
	var err error
	s.locked(func(r *trace.Recorder) {
		before := s.family.profile.Version
		o.end, err = run(r, n, s.state)
		if o.end != nil {
			o.successor, o.delegates = o.end.Next, o.end.Outcome == trace.Delegate
		}
		o.isNew, o.ops = s.family.profile.Version != before, r.Work()
	})
	if err != nil {
		// The VM may well recover from the panic, and say nothing.
		fmt.Fprintln(os.Stderr, "residua:", err)
		panic(err)
	}
	return o
}

// locked runs f with the package's lock.
func (s *session) locked(f func(*trace.Recorder)) {
	s.Package.mu.Lock()
	defer s.Package.mu.Unlock()
	f(s.family.recorder)
}

// header returns the position at which a guest loop begins: the outermost round the busiest position that this recording has been all over. It may be nil.
func (s *session) header() *trace.Node {
	n := s.busiest
	if n == nil {
		return nil
	}
	s.Package.mu.Lock()
	defer s.Package.mu.Unlock()
	nodes := s.family.profile.Nodes
	var g graph.Graph[int32]
	g.Reset(len(nodes))
	for _, from := range nodes {
		if from.Index < len(s.visits) && s.visits[from.Index] > 0 {
			from.Successors(func(end *trace.Segment) { g.AddEdge(int32(from.Index), int32(end.Next.Index)) })
		}
	}
	g.Finish()
	for _, c := range g.Components() {
		if c.Cyclic && slices.Contains(c.Nodes, int32(n.Index)) {
			return nodes[slices.MinFunc(c.Nodes, func(a, b int32) int {
				x, y := nodes[a], nodes[b]
				return cmp.Or(x.Depth-y.Depth, slices.Compare(x.Key.Integers[:], y.Key.Integers[:]), x.Index-y.Index)
			})]
		}
	}
	return nil
}
