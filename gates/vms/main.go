// Vms times public Go VMs with a generated JIT against the same VMs untouched.
//
//	GOWORK=off go run . [-vm REGEXP] [-guest REGEXP] [-work DIR] [-runs N] [-residua SETTINGS] [-cpuprofile FILE]
//
// The guests are the files guests/SET/VM/NAME.EXT, and each set is reported apart. Every run is a
// fresh process, timed from start to exit, whose output must equal the untouched VM's.
// This module's tests are the gate of real VMs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"

	"github.com/residua/residua/gates/vms/internal/vm"
	"github.com/residua/residua/gates/vms/internal/workdir"
)

// options holds the command's flags.
type options struct {
	vms, guests       regexp.Regexp
	work              string
	runs              int
	settings, profile string
	alone             bool
}

func main() {
	var o options
	everything := regexp.MustCompile("")
	flag.TextVar(&o.vms, "vm", everything, "run only the VMs whose name matches this `regexp`")
	flag.TextVar(&o.guests, "guest", everything, "run only the guests whose SET/NAME matches this `regexp`")
	flag.StringVar(&o.work, "work", "", "keep the copies and programs in this `directory`, and reuse what is up to date there")
	flag.IntVar(&o.runs, "runs", 1, "run each guest so many times, and take the fastest")
	flag.StringVar(&o.settings, "residua", os.Getenv("RESIDUA"), "the `settings` of the runs with a JIT")
	flag.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile of the last run with a JIT to this `file`")
	flag.BoolVar(&o.alone, "alone", false, "run only the VM with a JIT, and print each guest's output and times")
	flag.Parse()
	if flag.NArg() > 0 || o.runs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := o.run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (o *options) run() error {
	dir, err := workdir.Open(o.work)
	if err != nil {
		return err
	}
	defer dir.Close()
	var failures []error
	for _, v := range vm.All() {
		guests, err := findGuests(dir.Gate, v, &o.guests)
		if err != nil {
			return err
		}
		if o.vms.MatchString(v.Name) && len(guests) > 0 {
			failures = append(failures, o.benchmark(dir, v, guests))
		}
	}
	if len(failures) == 0 {
		return errors.New("no guest matches")
	}
	return errors.Join(failures...)
}
