package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/residua/residua/tools/internal/values"
	"github.com/residua/residua/x64native/jit"
)

func runCommand() command {
	return command{
		name: "run", operands: "FILE FUNC [VALUE]...", summary: "compile a function and call it",
		details: "Compiles FUNC, calls it with the values, and prints one result a line. Arguments\nthat the call has changed are then shown on standard error.\n\n" + valuesHelp,
		examples: []string{
			"run fib.go Fib 30",
			"run sort.go Sort '[3, 1, 2]'",
			`run -static 'taps=[0.25, 0.5, 0.25]' fir.go Filter @signal.json '[0, 0, 0]'`,
		},
		setup: func(flags *flag.FlagSet) action {
			l := newLoader(flags).withTarget(flags)
			interpret := flags.Bool("interpret", false, "run on the reference interpreter")
			perf := flags.Bool("perfmap", false, "write /tmp/perf-PID.map, so that perf can name generated functions")
			fuel := flags.Int64("fuel", 0, "trap after `N` calls and loop iterations; 0 for no limit")
			return func(e *env, operands []string) error {
				options := l.options()
				if *interpret {
					options = []jit.Option{jit.Interpret()}
				}
				if *perf {
					names, err := os.OpenFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
					if err != nil {
						return err
					}
					defer names.Close()
					options = append(options, jit.PerfMap(names))
				}
				if *fuel != 0 {
					options = append(options, jit.Fuel(*fuel))
				}
				return run(e, l, operands, options)
			}
		},
	}
}

// maxShown is the most of a changed argument's text that is shown without -json.
const maxShown = 2000

func run(e *env, l *loader, operands []string, options []jit.Option) error {
	s, words, err := l.load(e, operands)
	if err != nil {
		return err
	}
	args, err := s.Args(words)
	if err != nil {
		return err
	}
	unit, err := s.Compile(options...)
	if err != nil {
		return err
	}
	defer unit.Close()
	before := make([]string, len(args))
	for i, arg := range args {
		before[i] = values.Text(arg)
	}
	results, err := unit.Call(e.ctx, args...)
	if err != nil {
		return err
	}
	out := struct {
		Results []json.RawMessage          `json:"results"`
		Written map[string]json.RawMessage `json:"written,omitempty"`
	}{[]json.RawMessage{}, map[string]json.RawMessage{}}
	var text, written strings.Builder
	for _, result := range results {
		out.Results = append(out.Results, values.JSON(result))
		fmt.Fprintln(&text, values.Text(result))
	}
	for i, p := range s.Params() {
		if after := values.Text(args[i]); after != before[i] {
			if out.Written[p.Name] = values.JSON(args[i]); len(after) > maxShown {
				after = fmt.Sprintf("%.*s... (-json shows all of it)", maxShown, after)
			}
			fmt.Fprintf(&written, "%s = %s\n", p.Name, after)
		}
	}
	if err = e.print(out, text.String()); !e.json {
		fmt.Fprint(e.stderr, written.String())
	}
	return err
}
