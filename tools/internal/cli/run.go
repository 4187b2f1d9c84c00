package cli

import (
	"bufio"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"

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
	if info := unit.Info(); info.Interprets {
		fmt.Fprintf(e.stderr, "warning: some of the guest is still interpreted\n%s", info.Specialization)
	}
	before := make([][sha256.Size]byte, len(args))
	for i, arg := range args {
		before[i] = values.Digest(arg)
	}
	results, err := unit.Call(e.ctx, args...)
	if err != nil {
		return err
	}
	var written []argument
	for i, p := range s.Params() {
		if values.Digest(args[i]) != before[i] {
			written = append(written, argument{p.Name, args[i]})
		}
	}
	if e.json {
		return printCallJSON(e, results, written)
	}
	return printCall(e, results, written)
}

type argument struct {
	name  string
	value any
}

// printCall and printCallJSON write as they go, since the text of a value can be far larger than the value.
func printCall(e *env, results []any, written []argument) error {
	out := bufio.NewWriter(e.stdout)
	for _, result := range results {
		values.Write(out, result)
		out.WriteByte('\n')
	}
	err := out.Flush()
	for _, arg := range written {
		text, whole := values.Prefix(arg.value, maxShown)
		if !whole {
			text += "... (-json shows all of it)"
		}
		fmt.Fprintf(e.stderr, "%s = %s\n", arg.name, text)
	}
	return err
}

func printCallJSON(e *env, results []any, written []argument) error {
	out := bufio.NewWriter(e.stdout)
	out.WriteString(`{"results":`)
	values.WriteStandard(out, append([]any{}, results...))
	separator := `,"written":{`
	for _, arg := range written {
		out.WriteString(separator + values.Text(arg.name) + ":")
		values.WriteStandard(out, arg.value)
		separator = ","
	}
	if len(written) > 0 {
		out.WriteByte('}')
	}
	out.WriteString("}\n")
	return out.Flush()
}
