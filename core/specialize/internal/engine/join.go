package engine

// Paths stay apart at a join while a relevant static value differs. After
//
//	if x > 0 { pc = 7 } else { pc++ }; steps++
//
// the statement steps++ has a version for each pc, so pc is still static at the loop's header.

import (
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/policy"
)

// A joins finds the version for a path at a point where others may meet it.
type joins struct {
	drafts   *draft.Program
	policy   *policy.Policy
	path     *draft.Path
	keys     *policy.Keys
	versions map[string]*draft.Version
	scopes   map[string]int32
	splits   map[[2]int32]int32 // how many versions each point has in each scope
	buffer   partial.KeyBuffer
}

// join ends the path at a point where others may meet it.
func (js *joins) join(st *draft.State) {
	scope := js.scopeOf(st.Iter, st.Caller)
	b := js.startKey(scope, st.At)
	common := len(*b)
	js.keys.AppendJoin(b, st)
	v := js.versions[string(*b)]
	if v == nil && len(*b) > common {
		js.limit(b, common, scope, st)
		v = js.versions[string(*b)]
	}
	if v == nil {
		v = js.path.Residual.NewVersion(st)
		v.Order = int64(st.At.Func.CFG.Rank(st.At.Block))<<32 | int64(st.At.Next)
		js.versions[string(*b)] = v
	}
	js.goTo(v, st)
}

// limit counts a new identity for a point. If there are too many, it cuts that down to the part which all have in common.
func (js *joins) limit(b *partial.KeyBuffer, common int, scope int32, st *draft.State) {
	site := [2]int32{scope, st.At.ID}
	js.splits[site]++
	if js.splits[site] > js.policy.SplitLimit(st) {
		*b = (*b)[:common]
	}
}

// goTo ends the path with an edge to v.
func (js *joins) goTo(v *draft.Version, st *draft.State) { js.path.Jump(v, js.keys.Leaving(v, st)) }

// scopeOf returns the identity of the calls and the iterations that lead to a function's state.
func (js *joins) scopeOf(iter *draft.Version, f *draft.Frame) int32 {
	switch {
	case iter != nil:
		return iter.ID
	case f == nil:
		return 0
	case f.Scope == 0:
		b := js.startKey(js.scopeOf(f.Iter, f.Caller), f.At)
		for _, k := range f.At.Keys {
			b.Value(js.path.Space.Select(f.Values[k.Index], k.Path))
		}
		f.Scope = js.scopes[string(*b)]
		if f.Scope == 0 {
			f.Scope = js.drafts.NewID()
			js.scopes[string(*b)] = f.Scope
		}
	}
	return f.Scope
}

func (js *joins) startKey(scope int32, at *analysis.Point) *partial.KeyBuffer {
	js.buffer = js.buffer[:0]
	js.buffer.Number(int64(scope))
	js.buffer.Number(int64(at.ID))
	return &js.buffer
}
