package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/residua/residua/gates/vms/internal/driver"
	"github.com/residua/residua/gates/vms/internal/vm"
	"github.com/residua/residua/gates/vms/internal/workdir"
)

const (
	runLimit  = 2 * time.Minute
	briefRuns = 40 // a brief script is run so many times more, as one timing of it says little
)

// An engine is one way to run a VM's guests.
type engine struct {
	name    string
	process driver.Process
	peer    bool // it is another implementation of the language, which takes a file
}

// An outcome is what came of running a guest.
type outcome struct {
	output string
	driver.Times
	script time.Duration // the part of Wall in which the VM compiled and ran the guest; a peer does not tell
}

func (e engine) run(g guest) (outcome, error) {
	ctx, stop := context.WithTimeout(context.Background(), runLimit)
	defer stop()
	if e.peer {
		e.process.Args = []string{g.file}
		out, times, err := e.process.Run(ctx, nil)
		return outcome{output: string(out), Times: times}, err
	}
	replies, times, err := e.process.Ask(ctx, driver.Request{Source: g.source})
	if err != nil {
		return outcome{}, err
	}
	reply := replies[0]
	if reply.Invalid || strings.Contains(reply.Output, "error: ") || strings.Contains(reply.Output, "panic: ") {
		return outcome{}, fmt.Errorf("the guest failed on %s: %s", e.name, reply.Output)
	}
	return outcome{reply.Output, times, reply.Elapsed}, nil
}

// engines builds the untouched VM and the one with a JIT, and returns them in that order, followed by the peers that are installed.
func (o *options) engines(dir *workdir.Dir, v vm.VM) ([]engine, error) {
	generated, err := dir.Generated(v)
	if err != nil {
		return nil, err
	}
	path, err := generated.Driver(false)
	if err != nil {
		return nil, err
	}
	jit := engine{name: "JIT", process: driver.Process{Path: path, Settings: o.settings, Log: os.Stderr}}
	if o.profile != "" {
		jit.process.Args = []string{"-cpuprofile", o.profile}
	}
	if o.alone {
		return []engine{jit}, nil
	}
	untouched, err := dir.Untouched(v)
	if err != nil {
		return nil, err
	}
	engines := []engine{{name: "untouched", process: driver.Process{Path: untouched, Log: os.Stderr}}, jit}
	for _, name := range v.Peers {
		if path, err := exec.LookPath(name); err == nil {
			engines = append(engines, engine{name: name, process: driver.Process{Path: path}, peer: true})
		}
	}
	return engines, nil
}

// race runs a guest on each engine in turn, several times over, and returns each engine's least times.
func (o *options) race(engines []engine, g guest) ([]outcome, error) {
	runs := o.runs
	if g.set == briefSet {
		runs *= briefRuns
	}
	best := make([]outcome, len(engines))
	for run := range runs {
		for i, e := range engines {
			got, err := e.run(g)
			if err != nil {
				return nil, err
			}
			b := &best[i]
			if run == 0 {
				*b = got
			}
			if want := best[0].output; got.output != want {
				return nil, fmt.Errorf("%s printed\n%sbut %s printed\n%s", e.name, got.output, engines[0].name, want)
			}
			b.Wall, b.CPU, b.script = min(b.Wall, got.Wall), min(b.CPU, got.CPU), min(b.script, got.script)
		}
	}
	return best, nil
}

// benchmark prints a table for each set of a VM's guests. A guest that fails does not stop the others.
func (o *options) benchmark(dir *workdir.Dir, v vm.VM, guests []guest) error {
	engines, err := o.engines(dir, v)
	if err != nil {
		return err
	}
	var failures []error
	var t *table
	for i, g := range guests {
		if !o.alone && (i == 0 || g.set != guests[i-1].set) {
			t = newTable(os.Stdout, v.Name+", "+g.set, engines[2:])
		}
		outcomes, err := o.race(engines, g)
		switch {
		case err != nil:
			fmt.Printf("%s FAILED\n", g.name)
			failures = append(failures, fmt.Errorf("%s, %s/%s: %w", v.Name, g.set, g.name, err))
		case o.alone:
			fmt.Printf("%s, %s/%s: %v, CPU %v\n%s", v.Name, g.set, g.name, outcomes[0].Wall, outcomes[0].CPU, outcomes[0].output)
		default:
			t.add(g.name, outcomes[0], outcomes[1], outcomes[2:])
		}
		if !o.alone && (i == len(guests)-1 || g.set != guests[i+1].set) {
			t.summarize()
		}
	}
	return errors.Join(failures...)
}
