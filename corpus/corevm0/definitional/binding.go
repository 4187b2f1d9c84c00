package definitional

import (
	"errors"
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/corpus/corevm0"
)

// The ways in which a request may not belong to a package.
var (
	ErrPackage = errors.New("definitional: the package was not made by Bind")
	ErrSource  = errors.New("definitional: the request is for another interpreter or entry")
	ErrPolicy  = errors.New("definitional: the request is not under the strict policy")
	ErrSlots   = errors.New("definitional: the image, and nothing else, must be static")
	ErrImage   = errors.New("definitional: the request's image is not the package's")
)

// A Binding holds the identities that tie a residual program to its CoreVM0 program.
type Binding struct {
	Program      seal.Hash // of the CoreVM0 program
	Image        seal.Hash // of its full image
	Semantics    seal.Hash // of the interpreter without its entry
	Construction seal.Version
	Artifact     seal.Hash // of the interpreter with its entry
	specialize.Hashes
}

// Hash returns the identity of the whole binding.
func (b Binding) Hash() seal.Hash {
	e := seal.New("residua:corevm0:binding:v1")
	e.Version(b.Construction)
	for _, h := range []seal.Hash{b.Program, b.Image, b.Semantics, b.Artifact, b.Policy, b.Request, b.Residual} {
		e.Hash(h)
	}
	return e.Sum()
}

// A Specialization is a CoreVM0 program compiled to Core. The first function of
// its residual program is [Entry], which takes the program's arguments.
type Specialization struct {
	*specialize.Result
	Binding Binding
}

// Specialize runs a request, if it is the package's own. Any mismatch gives no residual.
func (p *Package) Specialize(v *specialize.Validated) (*Specialization, error) {
	if p == nil || p.source == nil {
		return nil, ErrPackage
	} else if v == nil || v.Source() == nil {
		return nil, ErrSource
	}
	r := v.Request()
	b := Binding{Program: p.program, Image: p.image.Hash(), Semantics: p.semantics, Construction: Version(), Artifact: p.source.Program.Hash()}
	switch {
	case v.Source().Program.Hash() != b.Artifact || !slices.Equal(r.Entries, []string{Entry}):
		return nil, ErrSource
	case r.Policy != specialize.Strict:
		return nil, ErrPolicy
	case len(r.Static) != 1 || r.Static[0].Path != imageParameter:
		return nil, ErrSlots
	case r.Static[0].Value.Hash() != b.Image:
		return nil, ErrImage
	}
	result, err := v.Run()
	if err != nil {
		return nil, err
	}
	b.Hashes = result.Hashes()
	return &Specialization{result, b}, nil
}

// Compile binds a program and specializes the interpreter to it.
func Compile(program *corevm0.Program) (*Specialization, error) {
	p, err := Bind(program)
	if err != nil {
		return nil, err
	}
	v, err := specialize.Validate(p.source, p.Request())
	if err != nil {
		return nil, err
	}
	return p.Specialize(v)
}

// CheckErased returns an error if anything of an interpreter is left in a
// program: a multi-way branch, constant data, scratch, a tuple or a sum.
func CheckErased(p *core.Program) error {
	if len(p.Data) > 0 {
		return errors.New("definitional: constant data remains")
	}
	for _, f := range p.Funcs {
		for _, t := range f.Types {
			if k := t.Kind(); k.IsAggregate() || k == op.Sum || k == op.Ref {
				return fmt.Errorf("definitional: a value of kind %v remains in %s", k, f.Name)
			}
		}
		for _, b := range f.Blocks {
			if k := b.End.Kind; k == core.Switch || k == core.Case {
				return fmt.Errorf("definitional: a %v remains in %s", k, f.Name)
			}
		}
	}
	return nil
}
