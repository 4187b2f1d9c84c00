package cli

import (
	"flag"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

const valuesHelp = `FILE is a .go file, the directory of a Go package, or a .core file. A VALUE is
JSON, in which NaN, Inf and -Inf are numbers, or @path for the contents of a
file: its bytes for a string or []byte, and JSON for anything else.`

func overview(w io.Writer) {
	fmt.Fprint(w, "Residua compiles a function, or an interpreter with its guest program, to\nx86-64 code, and checks every byte before it runs.\n\nUsage: residua COMMAND [flags] [operands]\n\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-8s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, `
Examples:
  residua run fib.go Fib 30
  residua run -static code=@prog.json vm.go Run '[1, 2]'
  residua explain -o page.html fib.go Fib
  residua help run

Exit codes: 0 success, 1 a check failed, 2 bad usage or input, 3 a compile
error, 4 a trap, 5 evidence whose bytes were not replayed, 130 interrupted.
`)
}

func (c command) help(w io.Writer, flags *flag.FlagSet) {
	fmt.Fprintf(w, "Usage: residua %s [flags] %s\n\n%s\n\nFlags:\n", c.name, c.operands, c.details)
	flags.SetOutput(w)
	flags.PrintDefaults()
	fmt.Fprintln(w, "\nExamples:")
	for _, example := range c.examples {
		fmt.Fprintf(w, "  residua %s\n", example)
	}
}

func versionCommand() command {
	return command{
		name: "version", summary: "print the version",
		details:  "Prints the version of the command and of its compiler's policy, and this processor's target.",
		examples: []string{"version"},
		setup:    func(*flag.FlagSet) action { return version },
	}
}

func version(e *env, operands []string) error {
	if len(operands) > 0 {
		return errOperands
	}
	v := struct {
		Version string           `json:"version"`
		Policy  string           `json:"policy"`
		Target  x64target.Target `json:"target"`
		Go      string           `json:"go"`
	}{"(devel)", x64target.Policy().String(), pipeline.HostTarget(), runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		v.Version = info.Main.Version
	}
	return e.print(v, fmt.Sprintf("residua %s, compiler policy %s, target %v, %s %s/%s\n", v.Version, v.Policy, v.Target, v.Go, runtime.GOOS, runtime.GOARCH))
}
