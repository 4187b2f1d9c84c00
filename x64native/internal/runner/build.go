package runner

import (
	"context"

	"github.com/residua/residua/core"
)

// Built is what Build makes.
type Built struct {
	Entry
	Bytes    int   // of code
	Unproved error // as in [Code.Unproved]
}

// Build checks, links, compiles, validates and maps one function of a program, for a
// caller that needs nothing from between the stages.
func Build(p *core.Program, fn int, links Links, o Options) (Built, error) {
	checked, err := core.Check(p)
	if err != nil {
		return Built{}, err
	}
	program := New(checked, []int{fn})
	linked, err := program.Link(links)
	if err != nil {
		return Built{}, err
	}
	code, err := program.Compile(o)
	if err != nil {
		return Built{}, err
	}
	image, err := code.Validate(context.Background())
	if err != nil {
		return Built{}, err
	}
	entry, err := linked.Native(code, 0)
	return Built{entry, image.Len(), code.Unproved()}, err
}
