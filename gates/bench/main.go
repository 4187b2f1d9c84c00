// Bench times Residua and its peers side by side and prints Markdown tables of
// ratios. A peer that is not installed is skipped and named; a result that
// differs in any bit from that of the Go compiler fails the run.
//
// The module is outside the workspace, so that only it depends on the peers:
//
//	GOWORK=off go run .
//	GOWORK=off go run . -sections kernels -kernels matmul -engines go,gcc -rounds 3
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/gates/bench/outside"
	"github.com/residua/residua/gates/bench/queries"
	"golang.org/x/sys/cpu"
)

// A section prints one part of the report.
type section struct {
	name    string
	engines []string // the columns it can print
	run     func(*config) error
}

// sections lists the parts of the report in order.
func sections() []section {
	return []section{
		kernelSection(),
		outsideSection(),
		querySection(),
		compileSection(),
		interpreterSection(),
		callSection(), signatureSection(),
		ruleSection(),
		slotSection(),
		cacheSection(),
		schedulingSection(),
		guestSection(),
		branchMixSection(),
		filterSection(),
		scaleSection(),
		growthSection(),
	}
}

// A config is what the command line asks for.
type config struct {
	out                        io.Writer
	rounds                     int
	size                       kernels.Size
	sections, kernels, engines selection
	guests, programs           selection
	tuning                     bool   // whether to leave out what is held out
	keep                       string // a directory for the outside programs' source
}

// wants reports whether an outside program or a query loop is selected.
func (c *config) wants(name string, heldOut bool) bool {
	return c.programs.has(name) && !(c.tuning && heldOut)
}

// A selection is a list of names. An empty one selects everything.
type selection []string

func (s selection) has(name string) bool { return len(s) == 0 || slices.Contains(s, name) }

// define registers a flag that fills s with some of the known names.
func (s *selection) define(flags *flag.FlagSet, name string, known []string) {
	choices := strings.Join(known, ", ")
	flags.Func(name, "comma-separated `names` out of "+choices+" (default all)", func(list string) error {
		for item := range strings.SplitSeq(list, ",") {
			item = strings.TrimSpace(item)
			if !slices.Contains(known, item) {
				return fmt.Errorf("%q is none of %s", item, choices)
			}
			*s = append(*s, item)
		}
		return nil
	})
}

func (c *config) selectedKernels() []kernels.Kernel {
	return slices.DeleteFunc(kernels.All(), func(k kernels.Kernel) bool { return !c.kernels.has(k.Name) })
}

func main() {
	if err := report(parseFlags(os.Args[1:])); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) *config {
	var sectionNames, kernelNames, programNames, engineNames []string
	for _, s := range sections() {
		sectionNames = append(sectionNames, s.name)
		engineNames = append(engineNames, s.engines...)
	}
	slices.Sort(engineNames)
	for _, k := range kernels.All() {
		kernelNames = append(kernelNames, k.Name)
	}
	for _, p := range outside.All() {
		programNames = append(programNames, p.Name)
	}
	for _, q := range queries.All() {
		programNames = append(programNames, q.Name)
	}

	c := &config{out: os.Stdout, size: kernels.Bench}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	c.sections.define(flags, "sections", sectionNames)
	c.kernels.define(flags, "kernels", kernelNames)
	c.programs.define(flags, "programs", programNames)
	flags.BoolVar(&c.tuning, "tuning", false, "leave out the outside programs and query loops that are held out from tuning")
	flags.StringVar(&c.keep, "keep", "", "keep the outside programs in this `directory`, each as one file for residua explain")
	c.guests.define(flags, "guests", guestNames())
	c.engines.define(flags, "engines", slices.Compact(engineNames))
	flags.IntVar(&c.rounds, "rounds", 10, "number of interleaved rounds to take the minimum of")
	small := flags.Bool("small", false, "run the kernels at their small test size")
	flags.Parse(args)
	if flags.NArg() > 0 {
		fmt.Fprintf(flags.Output(), "unexpected argument %q\n", flags.Arg(0))
		flags.Usage()
		os.Exit(2)
	}
	if *small {
		c.size = kernels.Small
	}
	return c
}

func report(c *config) error {
	if c.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	fmt.Fprintf(c.out, "%s, %d CPUs, %s/%s, %s. Minimum of %d interleaved rounds.\n",
		processor(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version(), c.rounds)
	for _, s := range sections() {
		if c.sections.has(s.name) && slices.ContainsFunc(s.engines, c.engines.has) {
			if err := s.run(c); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

// processor describes the CPU and its widest vector extension.
func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info)
	switch {
	case model == nil:
		return "Unknown processor"
	case cpu.X86.HasAVX512:
		return string(model[1]) + " with AVX-512"
	case cpu.X86.HasAVX2:
		return string(model[1]) + " with AVX2"
	}
	return string(model[1])
}
