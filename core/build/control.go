package build

import (
	"github.com/residua/residua/core/op"
)

// Each construct here calls its function arguments once, at once, to build the
// code that they stand for. A nil body is an empty one.

func run(body func()) {
	if body != nil {
		body()
	}
}

// arm builds body in block b, and goes on to next.
func (f *Func) arm(b Block, body func(), next Block) {
	f.Start(b)
	run(body)
	f.Goto(next)
}

// If runs then when cond holds.
func (f *Func) If(cond Value, then func()) {
	yes, done := f.NewBlock(), f.NewBlock()
	f.Branch(cond, yes, done)
	f.arm(yes, then, done)
	f.Start(done)
}

// IfElse runs then when cond holds, and otherwise when it does not.
func (f *Func) IfElse(cond Value, then, otherwise func()) {
	yes, no, done := f.NewBlock(), f.NewBlock(), f.NewBlock()
	f.Branch(cond, yes, no)
	f.arm(yes, then, done)
	f.arm(no, otherwise, done)
	f.Start(done)
}

// Choose gives the value of then or of otherwise. Unlike Select, it computes only one of them.
func (f *Func) Choose(cond Value, then, otherwise func() Value) Value {
	if then == nil || otherwise == nil {
		return f.Errorf("an arm of a conditional is nil")
	}
	var result Var
	before := f.block
	f.IfElse(cond, func() {
		result = f.Var("", then())
		if result.f != nil {
			f.vars[result.id].home = before // Both arms assign it, so its scope is the whole conditional.
		}
	}, func() {
		if v := otherwise(); v.Type().Equal(result.Type()) {
			f.Set(result, v)
		} else {
			f.Errorf("the arms of a conditional give %v and %v", result.Type(), v.Type())
		}
	})
	return f.Get(result)
}

// AndThen is Go's &&: it computes y only if x holds.
func (f *Func) AndThen(x Value, y func() Value) Value {
	return f.Choose(x, y, func() Value { return f.Bool(false) })
}

// OrElse is Go's ||: it computes y only if x does not hold.
func (f *Func) OrElse(x Value, y func() Value) Value {
	return f.Choose(x, func() Value { return f.Bool(true) }, y)
}

// Loop holds the blocks of a loop that is being built. Use it to leave or
// continue an outer loop with Goto, and to name keys.
type Loop struct {
	Header Block // where each iteration starts
	Next   Block // where Continue leads
	Done   Block // where Break leads
}

// For is Go's for statement. Without cond it runs until a Break or Return.
func (f *Func) For(cond func() Value, post, body func()) {
	loop := Loop{Header: f.NewBlock(), Done: f.NewBlock()}
	loop.Next = loop.Header
	if post != nil {
		loop.Next = f.NewBlock()
	}
	f.loops = append(f.loops, loop)
	f.Start(loop.Header)
	if cond != nil {
		again := f.NewBlock()
		f.Branch(cond(), again, loop.Done)
		f.Start(again)
	}
	run(body)
	f.Goto(loop.Next)
	if post != nil {
		f.arm(loop.Next, post, loop.Header)
	}
	f.loops = f.loops[:len(f.loops)-1]
	f.Start(loop.Done)
}

// While runs body for as long as cond holds.
func (f *Func) While(cond func() Value, body func()) { f.For(cond, nil, body) }

// Forever runs body until a Break or Return.
func (f *Func) Forever(body func()) { f.For(nil, nil, body) }

// Range runs body for each integer from 0 up to n, not including n.
func (f *Func) Range(n Value, body func(i Value)) {
	if !n.Type().Kind().IsInt() || body == nil {
		f.Errorf("range needs an integer and a body, and has %v", n.Type())
		return
	}
	i := f.Var("i", f.IntOf(n.Type(), 0))
	f.For(
		func() Value { return f.Lt(f.Get(i), n) },
		func() { f.Set(i, f.Add(f.Get(i), f.IntOf(n.Type(), 1))) },
		func() { body(f.Get(i)) },
	)
}

// Loop returns the innermost loop that is being built.
func (f *Func) Loop() Loop {
	if len(f.loops) == 0 {
		f.Errorf("break, continue or key outside a loop")
		return Loop{}
	}
	return f.loops[len(f.loops)-1]
}

// Break leaves the innermost loop, even from within a Switch.
func (f *Func) Break() { f.Goto(f.Loop().Done) }

// Continue goes on to the next iteration of the innermost loop.
func (f *Func) Continue() { f.Goto(f.Loop().Next) }

// Clause is one arm of a Switch.
type Clause struct {
	Values []int64 // none for the default; for a u64, negative numbers stand for the upper half
	Body   func()
}

// When returns the clause for one value.
func When(value int64, body func()) Clause { return Clause{[]int64{value}, body} }

// Default returns the clause for all other values.
func Default(body func()) Clause { return Clause{Body: body} }

// Switch runs the clause that has the integer x among its values, or else the default, if there is one.
func (f *Func) Switch(x Value, clauses ...Clause) {
	var cases []uint64
	var targets []Block
	arms, done := make([]Block, len(clauses)), f.NewBlock()
	otherwise := done
	for i, clause := range clauses {
		arms[i] = f.NewBlock()
		if len(clause.Values) == 0 {
			if otherwise != done {
				f.Errorf("switch has two defaults")
			}
			otherwise = arms[i]
		}
		for _, value := range clause.Values {
			cases, targets = append(cases, uint64(value)), append(targets, arms[i])
		}
	}
	f.BranchTable(x, cases, targets, otherwise)
	for i, clause := range clauses {
		f.arm(arms[i], clause.Body, done)
	}
	f.Start(done)
}

// Case runs arms[i], given the payload, if the sum is of variant i.
func (f *Func) Case(sum Value, arms ...func(payload Value)) {
	blocks, done := make([]Block, len(arms)), f.NewBlock()
	for i := range blocks {
		blocks[i] = f.NewBlock()
	}
	f.BranchVariant(sum, blocks...)
	for i, arm := range arms {
		f.arm(blocks[i], func() {
			if arm != nil {
				arm(f.Emit(op.Payload, uint64(i), nil, sum))
			}
		}, done)
	}
	f.Start(done)
}
