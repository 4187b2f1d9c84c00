package collector

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/internal/proof/fault"
)

// A scan holds what the rules within one block depend on.
type scan struct {
	*Checker
	uses []int32

	paid      int64       // the words of the log that the latest poll has paid for
	cursor    mir.Value   // the load of LogCursor in this run
	logged    int64       // the words that the run has written
	committed int64       // those that LogCursor has been set past
	entries   []mir.Value // what has been logged since the latest pointer store
	loads     []mir.Value // the loads of pointers since then

	current []mir.Value // the internal pointers that have been loaded since their word last changed
	taken   place       // the batch that an object has been read from, until its word is advanced
	request int64       // what the next poll is asked for
	refill  Role        // the batch that the latest safe point has refilled
}

// checkBlock checks the log, allocation, and each use of an internal pointer.
func (c *Checker) checkBlock(uses []int32) {
	s := scan{Checker: c, uses: uses}
	for _, v := range c.f.Blocks[c.block].Code {
		s.instr(v, &c.f.Instrs[v])
	}
	s.settle(mir.NoValue)
	if s.request != 0 {
		c.refuse(fault.Runner, mir.NoValue, "no poll follows the request")
	}
	if _, tests := c.limitTest(c.block); !tests {
		c.eachEndUse(c.block, func(arg mir.Value) { c.notInternal(mir.NoValue, arg) })
	}
}

func (c *Checker) notInternal(user mir.Value, args ...mir.Value) {
	for _, arg := range args {
		if c.roles[arg] == Internal {
			c.refuse(fault.Runner, user, "the internal pointer v%d escapes", arg)
		}
	}
}

func (s *scan) instr(v mir.Value, in *mir.Instr) {
	switch {
	case in.Op == mir.CtxLoad && in.Imm < 0:
		s.contextLoad(v, in)
	case in.Op == mir.CtxStore && in.Imm < 0:
		s.contextStore(v, in)
	case in.Op == mir.PtrAdd && s.roles[in.Args[0]] == Internal && s.f.Instrs[in.Args[1]].Op == mir.Const:
		s.roles[v] = Internal
	case in.Op == mir.Load && in.Type == mir.Ptr:
		s.load(v, in)
	case in.Op == mir.Store && s.f.Type(in.Args[1]) == mir.Ptr:
		s.notInternal(v, in.Args[1])
		s.store(v, in)
	case in.Memory == mir.Pointers:
		s.refuse(fault.Log, v, "pointers are copied as bytes")
	default:
		s.notInternal(v, in.Args...)
	}
	switch in.Op {
	case mir.Check:
		s.settle(v)
	case mir.Poll, mir.Exit, mir.Call, mir.StackCheck:
		s.settle(v)
		s.endRun(v, in)
	}
}

// settle requires that the runner, if it looks now, finds the log and the batches whole.
func (s *scan) settle(v mir.Value) {
	if s.committed != s.logged || len(s.entries) > 0 {
		s.refuse(fault.Log, v, "LogCursor has not been set past the log, or no store follows what was logged")
	}
	if s.taken.word != 0 {
		s.refuse(fault.Runner, v, "a batch has not been advanced")
	}
}

func (s *scan) endRun(v mir.Value, in *mir.Instr) {
	request := s.request
	*s = scan{Checker: s.Checker, uses: s.uses, entries: s.entries[:0], loads: s.loads[:0], current: s.current}
	if in.Op != mir.Poll || request != 0 {
		s.current = s.current[:0]
	}
	var cost int64
	if in.Op == mir.Poll && s.f.Instrs[in.Args[0]].Op == mir.Const {
		cost = s.f.Instrs[in.Args[0]].Imm
	}
	s.paid = min(cost/abi.LogCost, abi.MaxLogRun)
	if request != 0 {
		if cost != abi.RequestCost {
			s.refuse(fault.Runner, v, "a request needs a poll that always yields")
		}
		s.refill = Role(request - abi.Refill + 1)
	}
}

func (s *scan) contextLoad(v mir.Value, in *mir.Instr) {
	batch := batchAt(in.Imm)
	switch {
	case in.Type != mir.Ptr:
	case in.Imm == abi.Fresh && s.refill > 0:
		s.roles[v] = s.refill
	case in.Imm == abi.Fresh, in.Imm == abi.Request, in.Imm == abi.Pending:
		s.refuse(fault.Runner, v, "the word holds no pointer here")
	case batch >= 0 && s.p.Batches[batch].Single:
		s.roles[v] = Role(batch + 1)
	default:
		s.roles[v], s.current = Internal, append(s.current, v)
		if in.Imm == abi.LogCursor && s.cursor == mir.NoValue {
			s.cursor = v
		}
	}
}

func (s *scan) contextStore(v mir.Value, in *mir.Instr) {
	at := s.placeOf(in.Args[0])
	request, known := s.f.Const(in.Args[0])
	switch {
	case in.Imm == abi.Request && known && s.f.Type(in.Args[0]) == mir.I64 && abi.Pause <= request && request < abi.Refill+int64(len(s.p.Batches)):
		s.request = request
		return
	case in.Imm == abi.LogCursor && at == place{in.Imm, s.cursor, 8 * s.logged}:
		s.committed = s.logged
		return
	case in.Imm == abi.RootTop && at.word == in.Imm && slices.Contains(s.current, at.load): // checkRoots follows the root stack.
	case in.Imm == s.taken.word && at == place{in.Imm, s.taken.load, 8}:
		s.taken = place{}
	default:
		s.refuse(fault.Runner, v, "the word may not be set to that")
	}
	s.current = slices.DeleteFunc(s.current, func(load mir.Value) bool { return s.f.Instrs[load].Imm == in.Imm })
}

func (s *scan) load(v mir.Value, in *mir.Instr) {
	at := s.accessed(in)
	switch batch := batchAt(at.word); {
	case at.word == 0 || at.word == abi.RootTop && s.uses[v] == 1: // The latter is the old value of a push.
		s.loads = append(s.loads, v)
	case batch >= 0 && at.offset == 0 && s.taken.word == 0 && slices.Contains(s.current, at.load) && s.refillsIfNil(v, batch):
		s.roles[v], s.taken = Role(batch+1), at
	default:
		s.refuse(fault.Runner, v, "the load is not one that the rules allow")
	}
}

// refillsIfNil reports whether the block ends by asking for a refill if it has reached the end of a batch.
func (s *scan) refillsIfNil(object mir.Value, batch int) bool {
	end := &s.f.Blocks[s.block].End
	if end.Kind != mir.Branch || end.Cond != mir.Eq || end.Args[0] != object || s.f.Instrs[end.Args[1]].Op != mir.Const {
		return false
	}
	return slices.ContainsFunc(s.f.Blocks[end.Edges[0].To].Code, func(v mir.Value) bool {
		in := &s.f.Instrs[v]
		return isRequest(in) && s.f.Instrs[in.Args[0]].Imm == int64(abi.Refill+batch)
	})
}

func (s *scan) store(v mir.Value, in *mir.Instr) {
	at, value := s.accessed(in), in.Args[1]
	if at.word != 0 {
		s.roles[v] = Internal
	}
	switch {
	case at.word == 0:
		s.loggedStore(v, in)
	case at == place{abi.LogCursor, s.cursor, 8 * s.logged} && s.logged < s.paid:
		s.logged, s.entries = s.logged+1, append(s.entries, value)
	case at.word == abi.LogCursor:
		s.refuse(fault.Log, v, "it is not the next word of the log, or no poll has paid for it")
	case !slices.Contains(s.current, at.load) || at.offset < 0 || at.offset%8 != 0:
		s.refuse(fault.Runner, v, "the address is stale or astray")
	case s.isDerived(value):
		s.refuse(fault.Stray, v, "the derived pointer v%d is made a root", value)
	case at.word == abi.RootTop && 2*(at.offset/8+1) <= int64(s.p.RootSlack):
		s.loggedStore(v, in)
	case at.word != abi.Roots || at.offset >= 8*abi.RootWords:
		s.refuse(fault.Runner, v, "the store is not one that the rules allow")
	}
}

// loggedStore requires that the old and the new value of a store, and nothing else, have just been logged.
func (s *scan) loggedStore(v mir.Value, in *mir.Instr) {
	hasOld, hasNew := false, s.f.Instrs[in.Args[1]].Op == mir.Const
	for _, entry := range s.entries {
		load := &s.f.Instrs[entry]
		isOld := slices.Contains(s.loads, entry) && load.Args[0] == in.Args[0] && load.Imm == in.Imm
		if !isOld && entry != in.Args[1] {
			s.refuse(fault.Stray, v, "v%d is logged, and is neither the old nor the new value", entry)
		}
		if isOld && s.uses[entry] == 1 {
			s.roles[entry] = OldValue
		}
		hasOld, hasNew = hasOld || isOld, hasNew || entry == in.Args[1]
	}
	if !hasOld || !hasNew {
		s.refuse(fault.Log, v, "the old value, or the new one, is missing from the log")
	}
	s.entries, s.loads = s.entries[:0], s.loads[:0]
}

// limitTest returns the top of the root stack, if a block ends by testing it against RootLimit, and pauses when it is above.
func (c *Checker) limitTest(b mir.BlockID) (top place, ok bool) {
	end := &c.f.Blocks[b].End
	if end.Kind != mir.Branch || end.Cond != mir.UGt && end.Cond != mir.ULe {
		return top, false
	}
	top, limit, above := c.placeOf(end.Args[0]), c.placeOf(end.Args[1]), end.Edges[0]
	if end.Cond == mir.ULe {
		above = end.Edges[1]
	}
	escapes := func(e mir.Edge) bool {
		return slices.ContainsFunc(e.Args, func(v mir.Value) bool { return c.roles[v] == Internal })
	}
	return top, top.word == abi.RootTop && limit.word == abi.RootLimit && limit.offset == 0 && !slices.ContainsFunc(end.Edges, escapes) &&
		slices.ContainsFunc(c.f.Blocks[above.To].Code, func(v mir.Value) bool { return isRequest(&c.f.Instrs[v]) })
}
