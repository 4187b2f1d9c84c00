package compose_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/compose"
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/codegen"
)

func Example() {
	p, _ := machineir.Parse([]byte("func \"nothing\"\nb0:\nreturn\n"))
	set, _ := codegen.Compile(p, codegen.Options{})
	closed, _ := compose.Closed(set)
	executable, _ := compose.Executable(set)
	fmt.Printf("% x\n% x\n", closed.Code, executable.Code)
	// Output:
	// e9 01 00 00 00 cc cc cc
	// 49 89 ff e9 00 00 00 00 31 c0 c3
}

// loop returns a set of one block that either returns or goes round through a transition.
func loop() *capsule.Set {
	set := &capsule.Set{
		Body: capsule.Capsule{
			Code: []byte{0x74, 0, 0xe9, 0, 0, 0, 0},
			Fragments: []capsule.Fragment{
				{Kind: capsule.EntryTerminal}, {Kind: capsule.Prologue}, {Kind: capsule.Label},
				{Kind: capsule.Site, Size: 2}, {Kind: capsule.Transition},
				{Kind: capsule.Label, Block: 1}, {Kind: capsule.Site, Block: 1, Size: 5, Stops: true},
				{Kind: capsule.ReturnTerminal}, {Kind: capsule.TrapTerminal},
			},
			Fixups: []capsule.Fixup{{Link: capsule.Branch, Width: 1, At: 1, Base: 2, Target: 5}, {Link: capsule.Jump, Width: 4, At: 3, Base: 7, Target: 7}},
		},
		Transitions: capsule.Capsule{
			Code:      []byte{0x90, 0xeb, 0},
			Fragments: []capsule.Fragment{{Kind: capsule.Transition, Size: 3, Stops: true}},
			Fixups:    []capsule.Fixup{{Link: capsule.Jump, Width: 1, At: 2, Base: 3, Target: 2}},
		},
	}
	set.Reseal()
	return set
}

func TestReceipts(t *testing.T) {
	set := loop()
	want := &capsule.Image{
		Closed: true,
		Code:   []byte{0x74, 3, 0x90, 0xeb, 0xfb, 0xe9, 1, 0, 0, 0, 0xcc, 0xcc, 0xcc},
		Ranges: []capsule.Range{
			{Offset: 10, Size: 1}, {}, {}, {Size: 2}, {Offset: 2, Size: 3}, {Offset: 5, Source: 2},
			{Offset: 5, Size: 5, Source: 2}, {Offset: 11, Size: 1}, {Offset: 12, Size: 1},
		},
		Relocations: []capsule.Relocation{
			{Link: capsule.Branch, Width: 1, At: 1, Owner: 3, Target: 5},
			{Link: capsule.Jump, Width: 1, At: 4, Owner: 4},
			{Link: capsule.Jump, Width: 4, At: 6, Owner: 6, Target: 11},
		},
		FallsInto: []int32{2},
		Totals:    capsule.Totals{Sites: 2, Frontiers: 1, Labels: 2, BodyBytes: 7, TransitionBytes: 3, TerminalBytes: 3, Work: 13 + 9 + 3},
		Body:      set.Body.Seal, Transitions: set.Transitions.Seal,
	}
	want.Reseal()
	got, err := compose.Closed(set)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

// pad puts n fragments of a kind, with size bytes each, after the last site.
func pad(s *capsule.Set, kind capsule.Kind, n, size int) {
	s.Body.Fragments = slices.Insert(s.Body.Fragments, 7, slices.Repeat([]capsule.Fragment{{Kind: kind, Size: int32(size)}}, n)...)
	s.Body.Code = append(s.Body.Code, bytes.Repeat([]byte{0x90}, n*size)...)
	s.Body.Fixups[1].Target += int32(n)
}

func TestRefusals(t *testing.T) {
	type set = capsule.Set
	for name, c := range map[string]struct {
		change func(s *set)
		want   error
	}{
		"an orphan byte":         {func(s *set) { s.Body.Code = append(s.Body.Code, 0) }, compose.ErrOwnership},
		"a truncated capsule":    {func(s *set) { s.Transitions.Code = s.Transitions.Code[:2] }, compose.ErrOwnership},
		"a negative size":        {func(s *set) { s.Body.Fragments[1].Size = -1 }, compose.ErrOwnership},
		"an unknown kind":        {func(s *set) { s.Body.Fragments[3].Kind = capsule.NumKinds }, compose.ErrOwnership},
		"no fragments":           {func(s *set) { s.Body = capsule.Capsule{} }, compose.ErrOwnership},
		"no trap terminal":       {func(s *set) { s.Body.Fragments = s.Body.Fragments[:8] }, compose.ErrOwnership},
		"a label with bytes":     {func(s *set) { s.Body.Fragments[2].Size, s.Body.Fragments[3].Size = 1, 1 }, compose.ErrOwnership},
		"another transition":     {func(s *set) { s.Body.Fragments[4].Index = 1 }, compose.ErrOwnership},
		"a transition twice":     {func(s *set) { pad(s, capsule.Transition, 1, 0) }, compose.ErrOwnership},
		"an unplaced transition": {func(s *set) { s.Body.Fragments[4].Kind = capsule.Label }, compose.ErrOwnership},
		"a field astride":        {func(s *set) { s.Body.Fixups[0].Width = 4 }, compose.ErrRelocation},
		"a field twice":          {func(s *set) { s.Transitions.Fixups = slices.Repeat(s.Transitions.Fixups, 2) }, compose.ErrRelocation},
		"an odd width":           {func(s *set) { s.Body.Fixups[1].Width = 3 }, compose.ErrRelocation},
		"an unknown target":      {func(s *set) { s.Body.Fixups[0].Target = 9 }, compose.ErrRelocation},
		"a jump to the entry":    {func(s *set) { s.Body.Fixups[1].Target = 0 }, compose.ErrRelocation},
		"a short jump in reach":  {func(s *set) { pad(s, capsule.Label, 1, 0); pad(s, capsule.Site, 1, 119); s.Body.Fixups[0].Target = 8 }, nil},
		"a short jump too far":   {func(s *set) { pad(s, capsule.Label, 1, 0); pad(s, capsule.Site, 1, 120); s.Body.Fixups[0].Target = 8 }, compose.ErrRelocation},
		"six words":              {func(s *set) { s.Envelope.ArgWords = 6 }, compose.ErrLimit},
		"the most frontiers":     {func(s *set) { pad(s, capsule.Padding, capsule.MaxFrontiers-1, 1) }, nil},
		"a frontier too many":    {func(s *set) { pad(s, capsule.Padding, capsule.MaxFrontiers, 1) }, compose.ErrLimit},
		"the most labels":        {func(s *set) { pad(s, capsule.Label, capsule.MaxLabels-5, 0) }, nil},
		"a label too many":       {func(s *set) { pad(s, capsule.Label, capsule.MaxLabels-4, 0) }, compose.ErrLimit},
		"the most sites":         {func(s *set) { pad(s, capsule.Site, capsule.MaxSites-2, 1) }, nil},
		"a site too many":        {func(s *set) { pad(s, capsule.Site, capsule.MaxSites-1, 1) }, compose.ErrLimit},
	} {
		s := loop()
		c.change(s)
		s.Reseal()
		if image, err := compose.Closed(s); !errors.Is(err, c.want) || (image == nil) != (err != nil) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestLimitsComeBeforeAnyWork(t *testing.T) {
	for name, change := range map[string]func(c *capsule.Capsule){
		"bytes":         func(c *capsule.Capsule) { c.Code = make([]byte, capsule.MaxImageBytes) },
		"fragments":     func(c *capsule.Capsule) { c.Fragments = make([]capsule.Fragment, capsule.MaxFragments+1) },
		"relocations":   func(c *capsule.Capsule) { c.Fixups = make([]capsule.Fixup, capsule.MaxRelocations) },
		"units of work": func(c *capsule.Capsule) { c.Code = make([]byte, capsule.MaxWork) },
	} {
		s := loop()
		change(&s.Body)
		if _, err := compose.Executable(s); !errors.Is(err, compose.ErrLimit) || !strings.Contains(err.Error(), name) {
			t.Errorf("too many %s: got %v", name, err)
		}
	}
}

func TestAChangedCapsuleBreaksItsSeal(t *testing.T) {
	for i := range 2 {
		s := loop()
		[]*capsule.Capsule{&s.Body, &s.Transitions}[i].Code[0] ^= 1
		if _, err := compose.Executable(s); !errors.Is(err, compose.ErrSeal) {
			t.Errorf("got %v", err)
		}
	}
}
