package interp

import (
	"math"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// A value that is only part of another, or the same bits, shares its registers.
// That is safe even for a block's parameter: when an edge assigns it anew,
// everything computed from it is dead.

// maxConstants is how many constants a frame holds from the start. Others are set where they occur.
const maxConstants = 96

// The temporaries. Each lives within the translation of one instruction.
const (
	tempA = iota
	tempB
	tempLength
	numTemps
)

// A variant is one way to translate a program.
type variant struct {
	counting bool // whether it adds to a profile
	rooting  bool // whether it shows its pointers to the collector
}

// An assembler appends instructions to the code.
type assembler struct {
	*code
	pos   core.Pos
	fresh core.Value // the value that the last instruction set, if nothing has looked at it since; or -1
}

func (a *assembler) emit(in instr) {
	a.instrs, a.positions, a.fresh = append(a.instrs, in), append(a.positions, a.pos), -1
}

func (a *assembler) pc() int32 { return int32(len(a.instrs)) }

// A translator gives values their registers, and chooses the instructions for one function after another.
type translator struct {
	assembler
	variant
	segment     *core.Segment
	typeIndexes map[*core.Type]int32
	counters    [][]int32 // of a profile, or nil
	recursive   func() []bool

	// The rest is the state of the function in hand.
	fn        int
	f         *core.Func
	out       *function
	flow      graph.Graph[core.BlockID]
	values    []value
	constants map[uint64]register
	temps     register
	room      int      // for constants
	size      register // of the frame
	labels    []int32  // the address of each block, and then of each edge that has code of its own
	words     []core.Word
	moves     parallelMove
	calls     []emittedCall
}

type emittedCall struct {
	place
	returnPC int32
}

type value struct {
	at       register
	uses     int32
	nonNil   bool
	constant bool // with these bits, and in the register of a constant
	bits     uint64
}

func translate(p *core.Program, segment *core.Segment, v variant) *code {
	c := translateWith(p, segment, v, func(*translator) {})
	c.callSites = sync.OnceValue(func() map[int32]*callSite {
		sites := map[int32]*callSite{}
		translateWith(p, segment, v, func(t *translator) { t.describeCalls(sites) })
		return sites
	})
	return c
}

// translateWith calls done after each function.
func translateWith(p *core.Program, segment *core.Segment, v variant, done func(*translator)) *code {
	t := translator{assembler: assembler{code: &code{src: p, funcs: make([]function, len(p.Funcs))}}, variant: v, segment: segment, typeIndexes: map[*core.Type]int32{}}
	t.recursive = sync.OnceValue(func() []bool { return recursiveFuncs(p) })
	if v.counting {
		t.counters, _ = numberEdges(p)
	}
	t.emit(instr{code: halt})
	t.emit(instr{code: unpark})
	for fn := range p.Funcs {
		t.function(fn)
		t.frames += 8 * int64(t.out.reach+t.out.scratch)
		t.maxReach = max(t.maxReach, t.out.reach)
		done(&t)
	}
	for i := range t.instrs {
		if in := &t.instrs[i]; in.code == call || in.code == jump && in.op == op.Call {
			in.e = t.funcs[in.e].entry
		}
	}
	return t.code
}

func (t *translator) function(fn int) {
	t.fn, t.f, t.out, t.pos = fn, t.src.Funcs[fn], &t.funcs[fn], t.src.Funcs[fn].Pos
	t.f.Flow(&t.flow)
	t.layOut()
	t.out.entry, t.labels = t.pc(), append(t.labels[:0], make([]int32, len(t.f.Blocks))...)
	firstTable := len(t.tables)
	t.emit(instr{code: enter, d: int32(fn)})
	scratch := 0
	t.calls = t.calls[:0]
	var keepsScratch map[place]bool // nil if every call does
	if t.out.scratch > 0 && t.recursive()[fn] {
		keepsScratch = callsThatKeepScratch(t.f, &t.flow)
	}
	for _, b := range t.flow.Order() {
		block := &t.f.Blocks[b]
		t.labels[b], t.fresh = t.pc(), -1
		for i := range block.Instrs {
			in := &block.Instrs[i]
			t.pos = in.Pos
			switch in.Op {
			case op.Scratch:
				t.scratch(in, scratch)
				scratch += scratchWords(t.f, in)
			case op.SafePoint:
				t.safePoint(in, place{b, i})
			case op.Call:
				t.call(in, place{b, i}, keepsScratch != nil && !keepsScratch[place{b, i}])
			default:
				t.instr(in)
			}
		}
		t.pos = block.End.Pos
		t.end(b)
	}
	t.resolve(t.instrs[t.out.entry:], t.tables[firstTable:])
}

// layOut gives each value its registers, and finds the size of the frame.
func (t *translator) layOut() {
	f, out := t.f, t.out
	t.values = append(t.values[:0], make([]value, len(f.Types))...)
	for _, v := range f.Params() {
		t.values[v].at, out.params = firstWord+register(out.params), out.params+f.Types[v].NumWords()
	}
	out.results = countWords(f.Results)
	passed := max(out.params, out.results)
	t.room = 0
	for _, b := range t.flow.Order() {
		if end := &f.Blocks[b].End; end.Kind == core.TailCall {
			passed = max(passed, t.countWords(end.Args))
		}
		t.survey(&f.Blocks[b])
	}
	t.temps, t.room, t.constants = firstWord+register(passed), min(t.room, maxConstants), map[uint64]register{}
	out.scratchAt, out.firstConstant = t.temps+numTemps, t.temps+numTemps+2
	t.size = out.firstConstant + register(t.room)
	for _, inLoop := range []bool{true, false} { // Loops have the first claim on constants.
		for _, b := range t.flow.Order() {
			if (t.flow.LoopOf(b) != graph.None) == inLoop {
				t.allocate(b)
			}
		}
	}
	out.reach = int(t.size + firstWord)
}

// survey counts the uses of values, the scratch, and the instructions that may want a constant.
func (t *translator) survey(block *core.Block) {
	use := func(values []core.Value) {
		for _, v := range values {
			t.values[v].uses++
		}
	}
	for i := range block.Instrs {
		in := &block.Instrs[i]
		use(in.Args)
		if in.Op == op.Scratch {
			t.out.scratch += scratchWords(t.f, in)
		}
		if !in.Op.IsScalar() && in.Op != op.Call || in.Op.Info().Form == op.Unary || in.Op.Info().Form == op.Shift {
			t.room++
		}
	}
	use(block.End.Args)
	for _, e := range block.End.Edges {
		use(e.Args)
	}
}

func (t *translator) allocate(b core.BlockID) {
	give := func(values []core.Value) {
		for _, v := range values {
			t.values[v].at, t.size = t.size, t.size+register(t.f.Types[v].NumWords())
		}
	}
	if b != 0 {
		give(t.f.Blocks[b].Params)
	}
	for _, in := range t.f.Blocks[b].Instrs {
		if in.Op == op.Const {
			if r, ok := t.preloaded(in.Imm); ok {
				v := &t.values[in.Results[0]]
				v.at, v.constant, v.bits = r, true, in.Imm
				continue
			}
		}
		give(in.Results)
	}
}

// preloaded returns the register that holds a constant from the start, if there is room for one.
func (t *translator) preloaded(bits uint64) (register, bool) {
	r, ok := t.constants[bits]
	if !ok && len(t.out.constants) < t.room {
		r, ok = t.out.firstConstant+register(len(t.out.constants)), true
		t.constants[bits], t.out.constants = r, append(t.out.constants, bits)
	}
	return r, ok
}

// literal returns a register that holds a constant, using the given temporary if need be.
func (t *translator) literal(bits uint64, temp register) register {
	if r, ok := t.preloaded(bits); ok {
		return r
	}
	t.set(t.temps+temp, bits)
	return t.temps + temp
}

func (t *translator) set(r register, bits uint64) {
	t.emit(withBits(instr{code: constant, a: r}, bits))
}

func (t *translator) reg(v core.Value) register { return t.values[v].at }

func (t *translator) width(v core.Value) register { return register(t.f.Types[v].NumWords()) }

func (t *translator) kind(v core.Value) op.Kind { return t.f.Types[v].Kind() }

func countWords(types []*core.Type) (n int) {
	for _, t := range types {
		n += t.NumWords()
	}
	return n
}

func (t *translator) countWords(values []core.Value) (n int) {
	for _, v := range values {
		n += int(t.width(v))
	}
	return n
}

func (t *translator) safePoint(in *core.Instr, at place) {
	point := safePoint{pc: t.pc()}
	for _, v := range in.Args[1:] {
		for word := range t.width(v) {
			point.state = append(point.state, t.reg(v)+word)
		}
	}
	if t.out.safePoints == nil {
		t.out.safePoints = map[place]safePoint{}
	}
	t.out.safePoints[at], t.fresh = point, -1
}

func (t *translator) instr(in *core.Instr) {
	before := t.pc()
	var v core.Value
	if len(in.Results) > 0 {
		v = in.Results[0]
	}
	switch args := in.Args; {
	case in.Op.IsScalar():
		t.scalar(in, v)
	case in.Op == op.CallHost:
		t.callHost(in)
	case in.Op == op.CallMath:
		t.emit(instr{code: callMath, a: t.reg(v), b: t.reg(args[0]), c: t.reg(args[len(args)/2]), d: t.reg(args[len(args)-1]), e: int32(in.Imm)})
	case in.Op.IsWide():
		t.emit(instr{code: evaluateWide, op: in.Op, a: t.reg(v), b: t.reg(args[0]), c: t.reg(args[1]), d: t.reg(args[2])})
	case in.Op == op.Prefetch:
	case in.Op == op.Fuel:
		t.emit(withBits(instr{code: fuel}, min(in.Imm, math.MaxInt64)))
	case in.Op.IsHeap():
		t.heap(in, v)
	case in.Op <= op.Payload:
		t.structure(in, v)
	default:
		t.memory(in, v)
	}
	if t.pc() > before && len(in.Results) == 1 && t.width(v) == 1 && t.instrs[t.pc()-1].a == t.reg(v) {
		t.fresh = v
	}
}

// structure translates the ops that make values and take them apart.
func (t *translator) structure(in *core.Instr, v core.Value) {
	switch args, to := in.Args, t.reg(v); in.Op {
	case op.Const:
		if !t.values[v].constant {
			t.set(to, in.Imm)
		}
	case op.Zero, op.Inject:
		for word := range t.width(v) {
			t.set(to+word, 0)
		}
		if in.Op == op.Inject {
			t.set(to, in.Imm)
			t.assign(to+register(t.f.Types[v].FirstWord(int(in.Imm))), args)
		}
	case op.Select:
		for word := range t.width(v) {
			t.emit(instr{code: choose, a: to + word, b: t.reg(args[1]) + word, c: t.reg(args[2]) + word, d: t.reg(args[0])})
		}
	case op.Make:
		t.assign(to, args)
	default:
		t.values[v].at = t.reg(args[0]) + register(t.f.Types[args[0]].FirstWord(int(in.Imm)))
	}
}

// send puts values where a callee has its parameters, with room for more words after them.
func (t *translator) send(values []core.Value, more int) (at register) {
	t.out.reach = max(t.out.reach, int(t.size+firstWord)+t.countWords(values)+more)
	t.assign(t.size+firstWord, values)
	return t.size + firstWord
}

// call translates a call, for which the frame may lend out its scratch.
func (t *translator) call(in *core.Instr, at place, lend bool) {
	from := t.send(in.Args, t.countWords(in.Results))
	if lend {
		t.emit(instr{code: release, b: t.out.scratchAt + 1})
	}
	t.emit(instr{code: call, d: t.size, e: int32(in.Imm)})
	t.calls = append(t.calls, emittedCall{at, t.pc()})
	if lend {
		t.emit(instr{code: reserve, d: int32(t.fn)})
	}
	t.receive(in, from)
	if len(in.Results) == 1 && t.width(in.Results[0]) == 1 {
		t.fresh = in.Results[0]
	}
}

func (t *translator) callHost(in *core.Instr) {
	args, results := t.countWords(in.Args), t.countWords(in.Results)
	if t.src.Hosts[in.Imm].Kind != core.Granted {
		t.needRef(in.Args[0])
	}
	from := t.send(in.Args, results)
	t.emit(instr{code: callHost, b: from, c: int32(results), d: int32(args), e: int32(in.Imm)})
	t.receive(in, from+register(args))
}

// receive moves the results of a call to their own registers.
func (t *translator) receive(in *core.Instr, from register) {
	for _, v := range in.Results {
		for word := range t.width(v) {
			t.emit(instr{code: move, a: t.reg(v) + word, b: from})
			from++
		}
	}
}
