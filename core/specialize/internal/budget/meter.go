package budget

import (
	"context"
)

// A Meter counts what one run of the specializer spends, over all of its attempts.
type Meter struct {
	usage     Budget // the work of all attempts, and the rest of this one
	peak      Budget // of earlier attempts
	limits    Budget // in force; a ration lowers that of work
	ceiling   Budget
	rewarded  []uint64 // a bit for each byte of static data; nil without a ration
	ctx       context.Context
	untilPoll int
}

// NewMeter returns a meter with the given limits. The context may be nil.
func NewMeter(ctx context.Context, limits Budget) *Meter {
	return &Meter{ctx: ctx, limits: limits, ceiling: limits}
}

// Exhausted is the error of going past a limit.
type Exhausted struct {
	Dimension Dimension
	Limit     int64
}

func (e *Exhausted) Error() string { return e.Dimension.Error() }

// pollInterval is how much is spent between looks at the context: under a millisecond's worth.
const pollInterval = 1 << 12

// Spend reserves part of the budget, before what it pays for is built. It aborts
// the run if that goes past a limit, or if the context is done.
func (m *Meter) Spend(d Dimension, n int) {
	m.usage[d] += int64(n)
	m.untilPoll -= n
	if m.usage[d] > m.limits[d] || m.untilPoll < 0 {
		m.poll(d)
	}
}

func (m *Meter) poll(d Dimension) {
	if m.usage[d] > m.limits[d] {
		Abort(&Exhausted{d, m.limits[d]})
	}
	m.untilPoll = pollInterval
	if m.ctx != nil && m.ctx.Err() != nil {
		Abort(m.ctx.Err())
	}
}

// Used returns how much of a dimension has been spent.
func (m *Meter) Used(d Dimension) int64 { return m.usage[d] }

// Without a budget of its own, a request under the default policy starts with a ration of
// work, which grows as it gets through a guest program. A unit takes about 100 ns, so a
// specialization that goes nowhere is stopped within a fraction of a second. An opcode
// takes 20 to 300 units in the interpreters that are tested; the ration leaves room for several versions of it.
const (
	baseWork   = 1_500_000
	sourceWork = 200  // for each instruction of the source
	opcodeWork = 2000 // for each opcode of the guest
)

// Ration lowers the limit of work to suit a source with so many values and bytes of static data.
func (m *Meter) Ration(values, dataBytes int) {
	m.rewarded = make([]uint64, dataBytes/64+1)
	m.limits[WorkUnits] = min(baseWork+sourceWork*int64(values)+int64(dataBytes), m.ceiling[WorkUnits])
}

// Reward raises the ration, once for the opcode at each address of static data.
func (m *Meter) Reward(origin int32) {
	word, bit := origin/64, uint64(1)<<(origin%64)
	if m.rewarded != nil && m.rewarded[word]&bit == 0 {
		m.rewarded[word] |= bit
		m.limits[WorkUnits] = min(m.limits[WorkUnits]+opcodeWork, m.ceiling[WorkUnits])
	}
}

// NextAttempt gives back all but the work that the last attempt spent.
func (m *Meter) NextAttempt() {
	m.peak, m.usage = m.Most(), Budget{WorkUnits: m.usage[WorkUnits]}
}

// Most returns the least budget that all the attempts so far would have fitted.
func (m *Meter) Most() (b Budget) {
	for d := range b {
		b[d] = max(m.usage[d], m.peak[d])
	}
	return b
}

// Reset forgets all that has been spent, and lifts the ration.
func (m *Meter) Reset() { *m = *NewMeter(m.ctx, m.ceiling) }

type aborted struct{ err error }

// Abort ends the run with an error, which the enclosing [Guard] returns. Nearly
// every function of the specializer spends, so this one exit is made by a panic.
func Abort(err error) { panic(aborted{err}) }

// Guard calls run, and returns its error or the one that aborted it.
func Guard(run func() error) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case aborted:
			err = r.err
		default:
			panic(r)
		}
	}()
	return run()
}
