package draft

import (
	"cmp"
	"container/heap"
)

// Invalidate has v evaluated again.
func (v *Version) Invalidate() {
	v.Dirty = true
	if u := v.Func; !v.queued {
		v.queued = true
		u.ticket++
		heap.Push(&u.queue, queued{v, u.ticket})
		if !u.listed {
			u.listed, u.drafts.waiting = true, append(u.drafts.waiting, u)
		}
	}
}

// NextVersion returns the next version to evaluate, or nil if none has changed.
func (u *Func) NextVersion() *Version {
	for len(u.queue) > 0 {
		v := heap.Pop(&u.queue).(*Version)
		v.queued = false
		if v.wanted() {
			return v
		}
	}
	return nil
}

type queued struct {
	*Version
	ticket int
}

// A queue holds the versions that wait to be evaluated.
type queue []queued

func (q queue) Len() int { return len(q) }

func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }

func (q *queue) Push(x any) { *q = append(*q, x.(queued)) }

func (q queue) Less(i, j int) bool {
	a, b := q[i], q[j]
	if a.Func.drafts.fifo {
		return a.ticket < b.ticket
	}
	return cmp.Or(cmp.Compare(b.Level, a.Level), cmp.Compare(a.Order, b.Order), cmp.Compare(a.ID, b.ID)) < 0
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last.Version
}
