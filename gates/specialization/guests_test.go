//go:build amd64 || arm64

package specialization

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/guests"
	"github.com/residua/residua/x64native/jit"
)

// eachGuest runs a subtest for every guest, with its directives and without.
func eachGuest(t *testing.T, test func(t *testing.T, g guests.Guest, p *core.Program)) {
	for _, g := range guests.All() {
		sources := map[string]string{"directed": g.Source, "inferred": g.Undirected()}
		for _, mode := range []string{"directed", "inferred"} {
			if mode == "directed" && g.Source == g.Undirected() {
				continue
			}
			t.Run(g.Name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				p, err := gosrc.Compile(g.Name+".go", []byte(sources[mode]), g.Entry)
				if err != nil {
					t.Fatal(err)
				}
				test(t, g, p)
			})
		}
	}
}

func compileRun(g guests.Guest, p *core.Program, run guests.Run, options ...jit.Option) (*jit.Unit, error) {
	for _, s := range run.Static {
		options = append(options, jit.Static(s.Path, s.Value))
	}
	return jit.Compile(p, g.Entry, options...)
}

// inGo returns nil if the interpreter panics.
func inGo(run guests.Run) (result any) {
	defer func() { _ = recover() }()
	return run.Go()
}

// agrees compares a unit's result and writes with those of the Go interpreter on a twin of the run.
// Printing makes all NaNs equal.
func agrees(unit *jit.Unit, run, twin guests.Run) error {
	var got any
	want := inGo(twin)
	results, err := unit.Call(context.Background(), run.Args...)
	if _, trapped := errors.AsType[*core.Trap](err); err != nil && !trapped {
		return err
	} else if err == nil {
		got = results[0]
	}
	if !guests.Equal(got, want) {
		return fmt.Errorf("got %v (%v), want %v", got, err, want)
	} else if !reflect.DeepEqual(run.Args, twin.Args) && fmt.Sprint(run.Args) != fmt.Sprint(twin.Args) {
		return errors.New("the arguments' memory differs afterwards")
	}
	return nil
}

func TestRandomGuestPrograms(t *testing.T) {
	eachGuest(t, func(t *testing.T, g guests.Guest, p *core.Program) {
		eachProgram(t, 24, func(n uint64) error {
			random := func() guests.Run { return g.Random(rand.New(rand.NewPCG(n, 5))) }
			var options []jit.Option
			if n%4 != 0 {
				options = append(options, jit.Interpret())
			}
			run := random()
			unit, err := compileRun(g, p, run, options...)
			if err != nil {
				return err
			}
			defer unit.Close()
			return agrees(unit, run, random())
		})
	})
}
