package tier

import (
	"unsafe"

	"github.com/residua/residua/x64native/internal/trace"
)

// This file decides which guest functions are recorded, and from where.

// longRun is how many samples in one run show that a guest function is not always brief.
const longRun = 2

// sample counts a sample in a guest function, and returns what Find does.
func (l *Loop) sample(v *Visit, code *trace.Code) (count int) {
	h := l.table.heatOf(code)
	if h.declined.Load() {
		v.samples++
		if v.samples < longRun {
			l.table.declinedAt(code[0]).Store(uintptr(code[0].Data))
			return samplePeriod + countdown()/2
		}
		h.declined.Store(false)
		l.table.declinedAt(code[0]).Store(0)
	}
	samples, within := h.samples.Add(1), h.within.Load()
	if samples >= l.policy.prepare && !l.preparing.Load() && !l.preparing.Swap(true) {
		go l.prepare()
	}
	if within != nil && within.compiled.Load() {
		if count, started := v.searchWith(&h.search); started {
			return count
		}
	}
	if samples < l.policy.record || l.recorder.Load() == nil || l.Package.building.Load() || within.isBusy() {
		return countdown()
	}
	if f := h.family.Load(); f != nil && f.isBusy() {
		return countdown()
	}
	return 0
}

// recordLoop records from a sample in a hot guest function, and has the loop compiled that the recording goes round.
func (l *Loop) recordLoop(state unsafe.Pointer, key *trace.Key) (left int) {
	h := l.table.heatOf(&key.Code)
	samples := h.samples.Load()
	if samples < l.policy.record || !h.samples.CompareAndSwap(samples, l.policy.restart(h.recordings.Add(1))) {
		return l.step(state)
	}
	f := l.adopt(&h.family)
	if f == nil {
		return l.step(state)
	}
	s, start := l.startSession(f, state, key)
	left = s.record(start, false)
	// The function may be too brief to be entered anywhere but at its start.
	if left != 0 && h.starts.Load() == nil && l.adopt(&h.starts) != nil {
		h.briefRuns.Store(quietRuns)
		l.watchesStarts.Store(true)
	}
	if header := s.header(); header != nil {
		l.open(f, header, false)
	} else if l.isTooLarge(f) {
		l.putOff(h)
	}
	return left
}

// putOff makes the next recording of a guest function wait much longer, as the last has not paid.
func (l *Loop) putOff(h *heat) {
	h.samples.Store(l.policy.restart(h.recordings.Add(3)))
	if f := h.family.Load(); f != nil && f.entries.Load() == 0 {
		h.family.CompareAndSwap(f, nil)
	}
}

// quietRuns is how many runs of a brief guest function in a row must show no new path before it is compiled.
const quietRuns = 48

// recordStart records a run from its start, and has the function compiled once enough have been.
func (l *Loop) recordStart(state unsafe.Pointer, key *trace.Key) (left int) {
	h := l.table.heatOf(&key.Code)
	f := h.starts.Load()
	if f == nil || h.briefRuns.Load() <= 0 || l.Package.building.Load() {
		return l.step(state)
	}
	s, start := l.startSession(f, state, key)
	left = s.record(start, false)
	switch exhausted := h.work.Add(int64(s.work)) > int64(l.policy.longest); {
	case s.learnt && !exhausted:
		h.briefRuns.Store(quietRuns)
	case exhausted || h.briefRuns.Add(-1) <= 0:
		l.open(s.family, start, true)
		h.briefRuns.Store(0)
	}
	return left
}
