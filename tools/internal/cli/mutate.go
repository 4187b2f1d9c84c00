package cli

import (
	"flag"
	"fmt"
	"strings"

	"github.com/residua/residua/tools/support/mutate"
	"github.com/residua/residua/x64process/contain"
)

func mutateCommand() command {
	return command{
		name: "mutate", operands: "FILE FUNC", summary: "damage a function's code bit by bit, and see that it is caught",
		details: "Flips every bit of FUNC's image, and of its code as a faulty encoder might have\nmade it, and changes what the back end claims about it. Each mutant must be\n" +
			"rejected, or behave as the original does in a child process.\n\n" + valuesHelp,
		examples: []string{"mutate fib.go Fib", "mutate -sample 100 -static code=@prog.json vm.go Run"},
		setup: func(flags *flag.FlagSet) action {
			l := newLoader(flags).withTarget(flags)
			sample := flags.Uint("sample", 0, "try at most `N` mutants of each kind of damage, spread evenly; 0 for every one")
			return func(e *env, operands []string) error { return mutateCode(e, l, operands, int(*sample)) }
		},
	}
}

func mutateCode(e *env, l *loader, operands []string, sample int) error {
	if len(operands) != 2 {
		return errOperands
	}
	s, _, err := l.load(e, operands)
	if err != nil {
		return err
	}
	w, err := worker(mutantRole)
	if err != nil {
		return err
	}
	report, err := mutate.Run(e.ctx, s.Program, s.Entry, mutate.Options{
		Worker: contain.Command{Path: w.Path, Args: w.Args}, Compile: s.Options(l.options()...), Sample: sample,
		Progress: func(done, all int) { e.progress.show("mutants", done, all) },
	})
	if err != nil {
		return err
	}
	wrong := []string{}
	for _, w := range report.Wrong {
		wrong = append(wrong, w.String())
	}
	err = e.print(map[string]any{"flips": report.Flips, "rejected": report.Rejected, "harmless": report.Harmless, "wrong": wrong},
		fmt.Sprintln(strings.Join(append(wrong, report.String()), "\n")))
	if err == nil && len(wrong) > 0 {
		return reported(exitFailed)
	}
	return err
}
