package prover

import (
	"cmp"
	"slices"
	"sort"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// joins finds the blocks with several inputs that dominate a point.
type joins struct {
	problem check.Problem
	listed  bool
	all     []dominator // by where they start
}

type dominator struct {
	join   logic.JoinID
	span   logic.Span
	parent int // the nearest that dominates it, or -1
}

func (x *joins) reset(problem check.Problem) { *x = joins{problem: problem, all: x.all[:0]} }

func (x *joins) list() {
	x.listed = true
	r := x.problem.Rules()
	for j := range logic.JoinID(x.problem.Joins()) {
		if span, remote := r.JoinSpan(j); !remote && r.Inputs(j) > 1 {
			x.all = append(x.all, dominator{join: j, span: span})
		}
	}
	slices.SortFunc(x.all, func(a, b dominator) int { return cmp.Compare(a.span.From, b.span.From) })
	for i := range x.all {
		x.all[i].parent = x.enclosing(i-1, x.all[i].span.From)
	}
}

func (x *joins) enclosing(i int, at logic.Point) int {
	for i >= 0 && !x.all[i].span.Has(at) {
		i = x.all[i].parent
	}
	return i
}

// before returns the nearest one that dominates a point and starts before a limit. If there is none, the span starts at 0.
func (x *joins) before(at, limit logic.Point) (logic.JoinID, logic.Span) {
	if !x.listed {
		x.list()
	}
	i := x.enclosing(sort.Search(len(x.all), func(i int) bool { return x.all[i].span.From >= limit })-1, at)
	if i < 0 {
		return 0, logic.Span{}
	}
	return x.all[i].join, x.all[i].span
}
