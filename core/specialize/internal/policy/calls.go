package policy

import (
	"math"
	"slices"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
)

const (
	MaxDepth = 256 // of unfolded calls; the strict policy's contract sets it

	// The sizes up to which a helper is unfolded, whatever it is given, and when some scalar is static.
	// The first covers a push or a pop with its checks. The second covers a switch over a few dozen
	// operators, of which a static one leaves a single arm.
	smallHelper  = 48
	mediumHelper = 256
	// smallBody is the residual size up to which a recursive call with static keys is unfolded at every site.
	// It is a small helper's, and the call that it saves.
	smallBody = 64
)

// MayUnfold reports whether the rules let a call of f, which returns to resume, be unfolded at a depth.
func (s *Policy) MayUnfold(f *analysis.Func, resume *analysis.Point, depth int32) bool {
	return depth < MaxDepth && (!s.PureHelpers || f.AllEffects == 0 && !s.preserved[resume])
}

// OnBranch returns nil if a branch may stay dynamic in a function that was unfolded into
// caller, which may be nil. Otherwise it returns the revision that keeps that call.
func (s *Policy) OnBranch(caller *draft.Frame) draft.Revision {
	if !s.PureHelpers || caller == nil {
		return nil
	}
	return func() { s.preserved[caller.At] = true }
}

// WorthUnfolding reports whether to unfold a call of a function that is not recursive.
func (s *Policy) WorthUnfolding(f *analysis.Func, args []*partial.Value) bool {
	if f.Size <= smallHelper && !f.HasLoops || s.PureHelpers {
		return true
	} else if s.Plain || f.Size >= analysis.MaxUnfoldedSize {
		return false
	}
	static, tracked, dynamic := false, false, false
	for _, arg := range args {
		arg.EachLeaf(func(n *partial.Value) {
			obj := n.Object()
			static, dynamic = static || !n.Dynamic(), dynamic || n.Dynamic() || obj != nil && obj.Kind != partial.ConstantData
			tracked = tracked || obj != nil && (obj.Kind != partial.Borrowed || len(obj.KeyCells) > 0) || n.Place != nil && n.Place.Fixed != nil
		})
	}
	if !dynamic && f.HasLoops {
		return false // Its version runs once for all the calls with these arguments.
	}
	return tracked || f.Size <= smallHelper || static && f.Size <= mediumHelper
}

// RunsGuestFunction reports whether f is an interpreter that keeps its state to itself.
// Each guest function then becomes one residual function, which the optimizer may inline.
func RunsGuestFunction(f *analysis.Func, args []*partial.Value) bool {
	return slices.ContainsFunc(f.Loops, func(l analysis.LoopInfo) bool { return l.Fetches }) &&
		!slices.ContainsFunc(args, func(n *partial.Value) bool {
			return n.Form == partial.View && n.Type.Kind() == op.Ref && n.Place.Object.Kind == partial.Scratch
		})
}

// UnfoldsRecursion reports whether to unfold a recursive call, as of a tree
// walker on a child. That happens at the first site, and at others while it is small.
func (s *Policy) UnfoldsRecursion(member *growth.Member, resume *analysis.Point, nest *growth.Nest) bool {
	if member == nil || member.Shared || s.Plain {
		return false
	}
	site, inCaller := uint64(resume.ID), true
	for l := nest; l != nil; l = l.Outer {
		if l.Member == member {
			return false
		} else if inCaller {
			site, inCaller = site*1099511628211^l.Hash, !l.Call
		}
	}
	if n := len(member.Sites); n == 0 {
		member.Sites = map[uint64]bool{}
	} else if !member.Sites[site] && member.Size > n*smallBody {
		return false
	}
	member.Sites[site] = true
	return true
}

// A family is the versions of one source function.
type family struct {
	growth.Group
	trials      map[string]*growth.Member
	followsData bool // whether a key leads through static data
}

// A Families chooses the keys of the functions that one attempt calls.
type Families struct {
	policy *Policy
	drafts *draft.Program
	prog   *analysis.Program
	byFunc map[*analysis.Func]*family
	buffer partial.KeyBuffer
}

// NewFamilies returns the key policy for the calls of an attempt.
func NewFamilies(p *Policy, d *draft.Program) *Families {
	return &Families{policy: p, drafts: d, prog: d.Source, byFunc: map[*analysis.Func]*family{}}
}

func (fs *Families) familyOf(f *analysis.Func) *family {
	if fam := fs.byFunc[f]; fam != nil {
		return fam
	}
	fam := &family{trials: map[string]*growth.Member{}}
	fam.Generalized, fam.Trips, fam.Where = fs.policy.masks[f], tableTrips, partial.Position{Pos: f.Pos}
	for i, v := range f.Params() {
		fam.Keys = appendKeys(fam.Keys, fs.prog, f, i, v, analysis.Guiding)
	}
	for i, p := range fs.prog.Pointees(f) {
		if p.Marks&analysis.Guiding != 0 {
			name := f.NameOf(f.Params()[p.Param]) + p.Name
			fam.Keys = append(fam.Keys, partial.Key{Name: name, Type: p.Type, Marks: p.Marks, Location: partial.Location{Index: -1 - i}})
		}
	}
	fam.followsData = len(fam.Keys) > 0
	for i, v := range f.Params() {
		if !f.Recursive {
			fam.Keys = append(fam.Keys, partial.Key{Name: f.NameOf(v), Type: f.Types[v], Location: partial.Location{Index: i}})
		} else if !fam.followsData {
			fam.Keys = appendKeys(fam.Keys, fs.prog, f, i, v, analysis.Counter)
		}
	}
	fam.Keys = fam.Keys[:min(len(fam.Keys), maxKeys)]
	if fs.policy.Plain {
		fam.Generalized = math.MaxUint64
	}
	fs.byFunc[f], fs.drafts.Groups = fam, append(fs.drafts.Groups, &fam.Group)
	return fam
}

// MemberFor returns the member for the keys of a call, given its arguments and the static fields behind them,
// or nil if none is static.
func (fs *Families) MemberFor(f *analysis.Func, path *draft.Path, args, fields []*partial.Value) *growth.Member {
	fam := fs.familyOf(f)
	values, static := make([]*partial.Value, len(fam.Keys)), false
	fs.buffer = fs.buffer[:0]
	for i := range fam.Keys {
		if k := &fam.Keys[i]; fam.IsKey(i) && k.Index < 0 {
			values[i] = fields[-1-k.Index]
		} else if fam.IsKey(i) {
			if n := path.Space.Select(args[k.Index], k.Path); n != nil {
				values[i] = partial.Portable(n)
			}
		}
		fs.buffer.Value(values[i])
		static = static || values[i] != nil && !values[i].Dynamic()
	}
	if !static {
		return nil
	}
	for l := path.Nest; l != nil && !fam.followsData; l = l.Outer {
		if l.Group == &fam.Group && l.Forked && !l.Productive {
			fs.generalize(f, math.MaxUint64) // The recursion is not under static control.
			return nil
		}
	}
	member := fam.trials[string(fs.buffer)]
	if member == nil {
		if f.Recursive || len(fam.Members) > growth.FreeTrips {
			mask := fam.Review()
			if mask != 0 {
				fs.generalize(f, mask)
				return nil
			}
		}
		member = fam.Add(values, fs.buffer)
		member.Call, fam.trials[string(fs.buffer)] = true, member
		fam.Started++
	}
	return member
}

// generalize asks for another attempt, without some keys of a function.
func (fs *Families) generalize(f *analysis.Func, mask uint64) {
	fs.drafts.Restart(func() { fs.policy.masks[f] |= mask })
}
