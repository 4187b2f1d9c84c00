package cli

import (
	"flag"
	"fmt"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/tools/internal/subject"
)

func checkCommand() command {
	return command{
		name: "check", operands: "FILE [FUNC]...", summary: "list every construct that cannot be compiled",
		details:  "Lists every construct outside the Go subset in the named functions and all that\nthey reach, or in the whole file. For a .core file it runs the checker. For the\nentries of residua generate, it says what is compiled, what is called, and why.",
		examples: []string{"check vm.go", "check ./rules Match"},
		setup: func(flags *flag.FlagSet) action {
			size := sizeFlag(flags)
			return func(e *env, operands []string) error { return check(e, operands, *size) }
		},
	}
}

func check(e *env, operands []string, size int) (err error) {
	if len(operands) == 0 {
		return errOperands
	}
	if request, ok := generatedRequest(operands[0], operands[1:]); ok {
		return describeGenerated(e, request)
	}
	e.files, err = subject.ReadFiles(operands[0])
	if err != nil {
		return err
	}
	problems, limits := []problem{}, core.Limits{Context: e.ctx, Size: size}
	if !subject.IsCore(e.files) {
		for _, refusal := range gosrc.CheckWithin(limits, subject.GoFiles(e.files), operands[1:]...) {
			problems = append(problems, classify(refusal))
		}
	} else if err := checkCore(limits, e.files[0]); err != nil {
		problems = append(problems, classify(err))
	}
	if err := e.ctx.Err(); err != nil {
		return err
	}
	var text strings.Builder
	for _, p := range problems {
		text.WriteString(e.describe(p))
	}
	if len(problems) == 0 {
		fmt.Fprintf(&text, "%s: ok\n", operands[0])
	}
	if err := e.print(map[string][]problem{"problems": problems}, text.String()); err != nil || len(problems) == 0 {
		return err
	}
	return reported(exitCompile)
}

func checkCore(limits core.Limits, f subject.File) error {
	p, err := core.ParseWithin(limits, f.Name, []byte(f.Text))
	if err == nil {
		_, err = core.CheckWithin(limits, p)
	}
	return err
}
