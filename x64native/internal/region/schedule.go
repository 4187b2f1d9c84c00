package region

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/slab"
	"github.com/residua/residua/x64native/internal/trace"
)

// A block is a run of instructions that only a failing guard leaves early. Blocks form a tree
// in which a parent dominates its children, so what a block computes or establishes is in scope below it.
type block struct {
	parent   *block
	children []*block
	depth    int
	inScope  bool // whether it is the current block or one of its ancestors
	inLoop   bool // whether one of its ancestors, or itself, is the header of a loop

	params []*term
	instrs []instr
	// It ends by returning result, by branching on cond to edges[0] and edges[1], or by jumping to edges[0].
	// With none of those, its last instruction is a guard that always fails.
	result, cond *term
	edges        []jump
}

type jump struct {
	to     *block
	args   []*term
	weight int
}

type instrKind uint8

const (
	computing instrKind = iota // x
	guarding                   // leaves by exit unless x holds
	storing                    // y at the address x
	marking                    // checkpoint
	counting                   // site, for a report
)

type instr struct {
	kind       instrKind
	x, y       *term
	checkpoint *checkpoint
	guard      *guard
	site       *Site
	pos        core.Pos
}

// A guard says whose iteration a guarding instruction is of, and what it assumes.
type guard struct {
	at    *trace.Node
	guess guess
}

// A checkpoint is the state between two iterations, which a guard can go back to until something is stored for real.
type checkpoint struct {
	node  *trace.Node
	after bool // whether the position is an unknown successor of node
	state state
	block *block // where it stands
	exit  *block // the code that makes the state real, once that is written
	used  bool
	hot   bool // whether that code is worth compiling
}

// notes is what a pass knows about a term.
type notes struct {
	pass   int
	homes  *fact // the blocks in which it is computed
	facts  *fact // from the oldest
	bounds *fact // for a size, the indexes that are below it
}

// A fact says, within a block and below it, that a term equals another or holds a type.
type fact struct {
	block    *block
	equal    *term
	concrete *trace.Concrete
	next     *fact
}

// A hoistingLoop is a loop that encloses the current block, with the block before it that invariants move to.
type hoistingLoop struct {
	outer      *hoistingLoop
	header     *trace.Node
	weight     int
	preheader  *block
	checkpoint *checkpoint
}

// A cursor is a place to add code at.
type cursor struct {
	block      *block
	checkpoint *checkpoint // nil if something has been stored since the last one
	loop       *hoistingLoop
	node       *trace.Node
	site       site
	weight     int // how often the recordings came here
}

// A schedule is the code that one pass has written so far.
type schedule struct {
	*terms
	cursor
	hints  *Hints
	folded map[*term]*term

	passes, refutations int
	room                passRoom
	entry               *block
	relied              *block // the deepest block whose facts have been used since this was reset
	changed             bool   // whether an assumption has changed, so that another pass is needed
}

// passRoom holds what lives for one pass.
type passRoom struct {
	facts       slab.Slab[fact]
	guards      slab.Slab[guard]
	checkpoints slab.Slab[checkpoint]
	cells       slab.Slab[cell]
	forms       slab.Slab[cellLayout]
	slots       slab.Slab[slot]
	terms       slab.Slab[*term]
	blocks      []*block // which keep their lists
	usedBlocks  int
}

func (r *passRoom) reset() {
	r.facts.Reset()
	r.guards.Reset()
	r.checkpoints.Reset()
	r.cells.Reset()
	r.forms.Reset()
	r.slots.Reset()
	r.terms.Reset()
	r.usedBlocks = 0
}

func (r *passRoom) block() *block {
	if r.usedBlocks == len(r.blocks) {
		r.blocks = append(r.blocks, new(block))
	}
	b := r.blocks[r.usedBlocks]
	r.usedBlocks++
	*b = block{children: b.children[:0], params: b.params[:0], instrs: b.instrs[:0], edges: b.edges[:0]}
	return b
}

// A deadEnd is what a path panics with once it has come to a guard that always fails.
type deadEnd struct{}

// attempt runs f, which may come to a dead end, and reports whether it did not.
func attempt(f func()) (alive bool) {
	defer func() {
		if alive {
			return
		}
		if stop := recover(); stop != (deadEnd{}) {
			panic(stop)
		}
	}()
	f()
	return true
}

func (s *schedule) startPass() {
	s.passes++
	s.room.reset()
	s.entry = s.room.block()
	s.entry.inScope = true
	s.cursor, s.relied, s.changed = cursor{block: s.entry}, s.entry, false
}

func (s *schedule) newBlock(parent *block) *block {
	b := s.room.block()
	b.parent, b.depth, b.inLoop = parent, parent.depth+1, parent.inLoop
	parent.children = append(parent.children, b)
	return b
}

// enter makes b the current block.
func (s *schedule) enter(b *block) {
	common := commonAncestor(s.block, b)
	for at := s.block; at != common; at = at.parent {
		at.inScope = false
	}
	for at := b; at != common; at = at.parent {
		at.inScope = true
	}
	s.block = b
}

func (s *schedule) moveTo(c cursor) {
	s.enter(c.block)
	s.cursor = c
}

func commonAncestor(a, b *block) *block {
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.parent
	}
	return a
}

func (s *schedule) add(in instr) {
	in.pos = s.pos
	s.block.instrs = append(s.block.instrs, in)
}

func (s *schedule) jump(to *block, args []*term) {
	s.block.edges = append(s.block.edges[:0], jump{to, args, s.weight})
}

// branch ends the current block, and returns those in which cond is known to hold and not to hold.
func (s *schedule) branch(cond *term, yesWeight, noWeight int) (yes, no *block) {
	s.place(cond)
	yes, no = s.newBlock(s.block), s.newBlock(s.block)
	s.block.cond, s.block.edges = cond, append(s.block.edges[:0], jump{to: yes, weight: yesWeight}, jump{to: no, weight: noWeight})
	s.establish(yes, cond, true)
	s.establish(no, cond, false)
	return yes, no
}

func (s *schedule) notesOf(t *term) *notes {
	if t.pass != s.passes {
		t.notes = notes{pass: s.passes}
	}
	return &t.notes
}

func (s *schedule) rely(b *block) {
	if b.depth > s.relied.depth {
		s.relied = b
	}
}

// maxRewrites bounds each chain of steps that should come to a fixed point, so that a cycle among the facts cannot overflow the stack.
const maxRewrites = 200

func countRewrite(steps int) int {
	if steps == maxRewrites {
		panic("region: rewriting a term comes to no end")
	}
	return steps + 1
}

// resolve returns the simplest term that t is known to equal.
func (s *schedule) resolve(t *term) *term {
	if t.isConstant() {
		return t
	}
	return s.resolveAfter(t, 0)
}

func (s *schedule) resolveAfter(t *term, steps int) *term {
	steps = countRewrite(steps)
	for f := s.notesOf(t).facts; f != nil; f = f.next {
		if f.equal != nil && f.block.inScope {
			s.rely(f.block)
			return s.resolveAfter(f.equal, steps)
		}
	}
	if t.op == op.Not && t.kind() == op.Bool {
		return s.not(s.resolveAfter(t.args[0], steps))
	}
	if t.op == either {
		if flag := s.resolveAfter(t.args[0], steps); flag.isConstant() {
			return s.resolveAfter(s.either(flag, t.args[1], t.args[2]), steps)
		}
	}
	if symbol, offset := t.affine(); symbol != t && symbol != nil {
		if simple := s.resolveAfter(symbol, steps); simple != symbol {
			return s.resolveAfter(s.plus(simple, offset), steps)
		}
	}
	return t
}

// typeOf returns the type that an interface value is known to hold, or nil.
func (s *schedule) typeOf(x *term) *trace.Concrete {
	switch x.op {
	case op.Const:
		return s.source.TypeOf(x.typ, x.words)
	case op.Box:
		return x.concrete
	}
	for f := s.notesOf(x).facts; f != nil; f = f.next {
		if f.concrete != nil && f.block.inScope {
			s.rely(f.block)
			return f.concrete
		}
	}
	return nil
}

// equate has x stand for y in a block and below it, unless y already stands for x. So that
// no chain of these is a cycle, y is a constant, older than x, or a value that was stored before x was read.
func (s *schedule) equate(b *block, x, y *term) {
	relied := s.relied
	symbol, _ := s.resolve(y).affine()
	s.relied = relied
	if x != y && x != symbol && !x.isConstant() {
		s.note(x, fact{block: b, equal: y})
	}
}

func (s *schedule) note(x *term, f fact) {
	last := &s.notesOf(x).facts
	for *last != nil {
		last = &(*last).next
	}
	*last = s.room.facts.Put(f)
}

// establish records what follows in a block from the value of a condition.
func (s *schedule) establish(b *block, cond *term, holds bool) {
	if cond.op == op.Not {
		s.establish(b, cond.args[0], !holds)
		return
	}
	s.equate(b, cond, s.boolean(holds))
	switch {
	case cond.op == op.And && holds, cond.op == op.Or && !holds:
		s.establish(b, cond.args[0], holds)
		s.establish(b, cond.args[1], holds)
	case !holds:
	case cond.op == below && isSize(cond.args[1]):
		notes := s.notesOf(cond.args[1])
		notes.bounds = s.room.facts.Put(fact{block: b, equal: cond.args[0], next: notes.bounds})
	case cond.op == op.Is:
		s.note(cond.args[0], fact{block: b, concrete: cond.concrete})
	case cond.op == op.Eq && cond.args[0].kind().IsInt() && cond.args[1].isConstant():
		s.equate(b, cond.args[0], cond.args[1])
	}
}

// home returns the block in scope that computes t, or nil.
func (s *schedule) home(t *term) *block {
	if t.isConstant() {
		return s.entry
	}
	var outermost *block
	for home := s.notesOf(t).homes; home != nil; home = home.next {
		if b := home.block; b.inScope && (outermost == nil || b.depth < outermost.depth) {
			outermost = b
		}
	}
	return outermost
}

func (s *schedule) settle(t *term, b *block) {
	notes := s.notesOf(t)
	notes.homes = s.room.facts.Put(fact{block: b, next: notes.homes})
}

// fresh returns a term that equals no other, whose home is the current block. It is the same one in each pass.
func (s *schedule) fresh(t operation, id slot, args ...*term) *term {
	made := s.named(t, s.site, id, func(t *term) bool { return s.notesOf(t).homes != nil })
	made.imm, made.concrete = t.imm, t.concrete
	s.setArgs(made, args)
	s.settle(made, s.block)
	return made
}

// perform is fresh for an operation that the current block carries out.
func (s *schedule) perform(t operation, args ...*term) *term {
	made := s.fresh(t, slot{}, args...)
	s.add(instr{kind: computing, x: made})
	return made
}

// place has t computed, as far out of the enclosing loops as it can be, and returns its home. It guards what t
// requires. The pinned terms in t must be in scope, and the memory that it reads must be of the current versions.
func (s *schedule) place(t *term) *block {
	if b := s.home(t); b != nil {
		return b
	}
	if t.pinned {
		panic("region: a pinned term is out of scope")
	}
	outer := s.relied
	s.relied = s.entry
	for _, arg := range t.args {
		s.rely(s.place(arg))
	}
	s.require(t)
	b := s.block
	if loop := s.hoisting(s.relied, false); loop != nil && t.op != op.Reslice {
		b = loop.preheader
	}
	s.relied = outer
	s.settle(t, b)
	if !t.isLazy() {
		b.instrs = append(b.instrs, instr{kind: computing, x: t, pos: s.pos})
	}
	return b
}

// compute is apply followed by place.
func (s *schedule) compute(t operation, args ...*term) *term {
	x := s.apply(t, args...)
	s.place(x)
	return x
}

// hoistRatio is how many times less often than a loop's header a path may run, and still have its invariants moved before the loop.
// The cost of a guard there is small, but one from a rare path is the more likely to fail when that path would not run.
const hoistRatio = 16

// hoisting returns the outermost loop that code may move out of if it depends on a block, or nil.
func (s *schedule) hoisting(needs *block, isGuard bool) (outermost *hoistingLoop) {
	for l := s.loop; l != nil && needs.depth <= l.preheader.depth && s.weight*hoistRatio >= l.weight; l = l.outer {
		if isGuard && (s.hints.refuted[guess{site: s.site, hoisted: l.header}] > 0 || s.hints.refuted[guess{hoisted: l.header}] > 2) {
			break
		}
		outermost = l
	}
	return outermost
}

// guard makes sure that cond holds from here on, and returns the block from which it does.
func (s *schedule) guard(cond *term, g guess) *block {
	if holds, known := s.resolve(cond).integer(); known && holds != 0 {
		return s.relied
	} else if known {
		s.fail(g)
	}
	b, from := s.block, s.checkpoint
	if loop := s.hoisting(s.place(cond), true); loop != nil {
		b, from, g.hoisted = loop.preheader, loop.checkpoint, loop.header
	}
	b.instrs = append(b.instrs, s.exitUnless(cond, from, g))
	s.establish(b, cond, true)
	s.rely(b)
	return b
}

// guardEqual guards that x has the same words as y, and has it stand for y.
func (s *schedule) guardEqual(x, y *term, g guess) {
	s.relied = s.entry
	s.guard(s.identical(x, y), g)
	s.equate(s.relied, x, y)
}

func (s *schedule) exitUnless(cond *term, from *checkpoint, g guess) instr {
	from.used = true
	return instr{kind: guarding, x: cond, checkpoint: from, guard: s.room.guards.Put(guard{s.node, g}), pos: s.pos}
}

// exit ends the path by going back to the checkpoint.
func (s *schedule) exit(g guess) { s.add(s.exitUnless(s.boolean(false), s.checkpoint, g)) }

// fail is exit for a guard that cannot hold. If it was a guess, the next pass does without.
func (s *schedule) fail(g guess) {
	if g.kind != recorded {
		s.refutations++
		s.hints.refute(g)
		s.changed = true
	}
	s.exit(g)
	panic(deadEnd{})
}
