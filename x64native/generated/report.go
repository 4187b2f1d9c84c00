package generated

import (
	"slices"
	"sync"

	"github.com/residua/residua/x64native/internal/tier"
)

// A Report says what has become of one keyed loop: its regions, and in each the exits, the calls to Go and
// the allocations, with the line of the VM that is to blame. Only exits are counted unless RESIDUA has "report" or "save".
type Report = tier.Report

// The parts of a Report.
type (
	RegionReport = tier.RegionReport
	Spot         = tier.Spot
)

// loops lists the keyed loops that have begun to run.
var loops struct {
	sync.Mutex
	list []*tier.Loop
}

func register(l *tier.Loop) {
	loops.Lock()
	defer loops.Unlock()
	loops.list = append(loops.list, l)
}

// Reports returns a report on each keyed loop of the process that has begun to run.
func Reports() (reports []Report) {
	loops.Lock()
	list := slices.Clone(loops.list)
	loops.Unlock()
	for _, l := range list {
		reports = append(reports, l.Report())
	}
	return reports
}
