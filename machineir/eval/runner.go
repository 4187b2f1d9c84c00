package eval

// Once its log and roots are spelled out, a managed program uses words below the context, which the
// runner serves. This file stands in for the runner. It gives each area the least room that the
// rules promise, so that code which takes more fails the check of its region.

import (
	"unsafe"

	"github.com/residua/residua/machineir/abi"
)

// batchObjects is small, so that short runs take both of an allocation's paths.
const batchObjects = 2

// area returns memory of the runner's own.
func (m *machine) area(words int64) pointer {
	memory := make([]uint64, words+1)
	m.env.Roots.Hold(unsafe.Pointer(&memory[0]), 0)
	return pointer{address(memory), region{address(memory), 8 * words, ownedByRunner}}
}

func (m *machine) startRunner() {
	m.log = m.area(abi.MaxLogRun)
	m.runner = map[int64]pointer{abi.LogCursor: m.log, abi.Roots: m.area(abi.RootWords)}
	m.resizeRootStack(0)
	for i, batch := range m.p.Batches {
		m.runner[abi.Batch(i)] = m.area(1)
		if batch.Single {
			m.runner[abi.Batch(i)] = m.allocate(batch.Type)
		}
	}
}

// resizeRootStack makes a root stack of which so many words are in use. The program never reads them.
func (m *machine) resizeRootStack(used int64) {
	top := m.area(2*used + int64(m.p.RootSlack))
	limit := top
	top.at, limit.at = top.at+8*used, limit.at+16*used
	m.runner[abi.RootTop], m.runner[abi.RootLimit] = top, limit
}

// yield does at each poll what the runner may: it empties the log, and serves any request.
func (m *machine) yield() {
	request := m.runner[abi.Request].at
	m.runner[abi.LogCursor], m.runner[abi.Request] = m.log, pointer{}
	if top := m.runner[abi.RootTop]; request != 0 && top.at > m.runner[abi.RootLimit].at {
		m.resizeRootStack((top.at - top.from) / 8)
	}
	if request < abi.Refill {
		return
	}
	batch := int(request - abi.Refill)
	list, t := m.area(batchObjects+1), m.p.Batches[batch].Type
	for i := range int64(batchObjects) {
		object := m.allocate(t)
		write(memory(list.at+8*i, 8), object.at)
	}
	m.runner[abi.Batch(batch)], m.runner[abi.Fresh] = list, m.allocate(t)
}
