package runner

import (
	"context"

	"github.com/residua/residua/core"
)

// Build checks, links, compiles, validates and maps one function of a program, for a
// caller that needs nothing from between the stages. It also returns the bytes of code.
func Build(p *core.Program, fn int, links Links, o Options) (entry Entry, size int, err error) {
	checked, err := core.Check(p)
	if err != nil {
		return Entry{}, 0, err
	}
	program := New(checked, []int{fn})
	linked, err := program.Link(links)
	if err != nil {
		return Entry{}, 0, err
	}
	code, err := program.Compile(o)
	if err != nil {
		return Entry{}, 0, err
	}
	image, err := code.Validate(context.Background())
	if err != nil {
		return Entry{}, 0, err
	}
	entry, err = linked.Native(code, 0)
	return entry, image.Len(), err
}
