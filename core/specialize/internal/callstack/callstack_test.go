package callstack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/core/specialize/internal/callstack"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/fixture"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// The first block pushes a frame at a static depth, or at a dynamic one.
const framed = `record frame {pc int}
func run(code string, n int) -> int {
	frames: *[8]frame = scratch
	caller = index frames, 0
	caller_pc = field caller, pc
	store caller_pc, 5
	depth = add %s, 1
	callee = index frames, depth
	callee_pc = field callee, pc
	store callee_pc, 20
	pc = load callee_pc
	op = load code, pc
	switch op, 1: done, 2: done, 3: done, default: done
done:
	return n
}`

func follow(t *testing.T, depth string, plan *callstack.Plan) (*fixture.Fixture, *draft.Path, *callstack.Tracker) {
	f := fixture.New(t, fmt.Sprintf(framed, depth), strings.Repeat(".", 30))
	path, ev := f.Start()
	tracker := callstack.NewTracker(plan, f.Drafts, path, ev)
	fixture.RunBlock(path, tracker.Instr)
	return f, path, tracker
}

func TestAStaticStackIsOneKey(t *testing.T) {
	f, path, tracker := follow(t, "0", new(callstack.Plan))
	key := tracker.StackKey(&path.State, path.Regs[f.Value("frames")].Object())
	if len(key.Parts) != 2 || key.Parts[0].Bits != 20 || key.Parts[1].Bits != 5 {
		t.Errorf("the key is %+v", key)
	}
}

func TestTheTopIsFollowedAtADynamicDepth(t *testing.T) {
	plan := new(callstack.Plan)
	f, path, tracker := follow(t, "n", plan)
	if !path.Regs[f.Value("pc")].Dynamic() {
		t.Fatal("the counter is static at first")
	}
	tracker.Reconsider([]partial.Key{{IsStack: true}}, 1)
	f.Drafts.Revision()
	f, path, _ = follow(t, "n", plan)
	if pc := path.Regs[f.Value("pc")]; pc.Dynamic() || pc.Bits != 20 {
		t.Errorf("after the revision, the counter is %+v", pc)
	}
}
