package workdir

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

var (
	constraintLine = regexp.MustCompile(`(?m)^//go:build .*`)
	packageLine    = regexp.MustCompile(`(?m)^package \w+`)
	loopVariable   = regexp.MustCompile(`(?m)^var (\w+) \w+\.Loop\[`)
)

const tallyHeader = `%s

%s

import "github.com/residua/residua/gates/vms/tally"
`

const tallyLoop = `
func init() {
	tally.Loops = append(tally.Loops, func() tally.Counts {
		r := %s.Report()
		return tally.Counts{Compilations: r.Compilations, Failures: r.Failures, Native: r.Compiled - r.Delegated, Other: r.Delegated + r.Stepped}
	})
}
`

// addTally adds a file to a generated package that shows the reports of its loops to package tally.
// It is named like a generated file, so that it does not make the package stale.
func addTally(dir string) error {
	generated, err := os.ReadFile(filepath.Join(dir, "residua_generated.go"))
	if err != nil {
		return err
	}
	text := fmt.Appendf(nil, tallyHeader, constraintLine.Find(generated), packageLine.Find(generated))
	for _, loop := range loopVariable.FindAllSubmatch(generated, -1) {
		text = fmt.Appendf(text, tallyLoop, loop[1])
	}
	return os.WriteFile(filepath.Join(dir, "residua_generated_tally.go"), text, 0o666)
}
