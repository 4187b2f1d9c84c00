package tier

import (
	"unsafe"

	"github.com/residua/residua/x64native/internal/trace"
)

// runEagerly carries out the rest of a run, looking for a region at each position and making one of whatever it sees again.
func (l *Loop) runEagerly(state unsafe.Pointer, key *trace.Key, first bool) (left int) {
	if l.recorder.Load() == nil && !l.failed.Load() {
		l.prepare()
	}
	for sinceSample := eagerPeriod; left == 0; first = false {
		var e *Entry
		known := l.Keys(state, key) && l.recorder.Load() != nil
		if known {
			e = l.table.find(key)
		}
		switch c := e.native(); {
		case c != nil:
			left, _ = l.enter(e, c, state)
			sinceSample = 0
		case known && e == nil && sinceSample >= eagerPeriod:
			left, sinceSample = l.recordEagerly(state, key, first), 0
		default:
			left, sinceSample = l.step(state), sinceSample+1
		}
	}
	return left
}

// eagerPeriod is the number of iterations outside a region from one sample to the next.
const eagerPeriod = 48

func (l *Loop) recordEagerly(state unsafe.Pointer, key *trace.Key, first bool) (left int) {
	// A guest function is recorded when it is seen for the second time. That
	// grows, so that a test suite with thousands of guests does not spend minutes compiling.
	h, busy := l.table.heatOf(&key.Code), int32(min(l.totals.compilations.Load()/32, 1<<10))
	if h.samples.Add(1) <= 1+busy*busy {
		return l.step(state)
	}
	s, start := l.startSession(l.newFamily(), state, key)
	left = s.record(start, false)
	if first {
		l.open(s.family, start, true)
	} else if header := s.header(); header != nil && l.table.find(&header.Key) == nil {
		l.open(s.family, header, false)
	} else if left == 0 { // The code may have no loop at all, or only one that has its entry already.
		h.samples.Store(l.policy.restart(h.recordings.Add(1)))
	}
	return left
}
