package definitional_test

import (
	"errors"
	"testing"

	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/corpus/corevm0/definitional"
)

func bind(t *testing.T, p *corevm0.Program) *definitional.Package {
	t.Helper()
	pkg, err := definitional.Bind(p)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

func TestBranchMixLosesItsInterpreter(t *testing.T) {
	if definitional.CheckErased(bind(t, corevm0.BranchMix()).Source().Program) == nil {
		t.Error("the structural check accepts the interpreter itself")
	}
	s, err := definitional.Compile(corevm0.BranchMix())
	if err != nil {
		t.Fatal(err)
	}
	if err := definitional.CheckErased(s.Residual.Program); err != nil {
		t.Error(err)
	}
	if s.Report.Blocks >= 20 {
		t.Errorf("%d blocks remain:\n%v", s.Report.Blocks, s.Residual.Program)
	}
}

func TestBindingTellsProgramsApart(t *testing.T) {
	var bindings []definitional.Binding
	for _, p := range []*corevm0.Program{corevm0.Bounds(), corevm0.FourOpcode(), corevm0.BranchMix()} {
		s, err := definitional.Compile(p)
		if err != nil {
			t.Fatal(err)
		}
		b := s.Binding
		if b.Program != p.Hash() || b.Residual != s.Residual.Program.Hash() {
			t.Errorf("the binding %+v is not of its program and residual", b)
		}
		for _, other := range bindings {
			if b.Image == other.Image || b.Request == other.Request || b.Hash() == other.Hash() || b.Semantics != other.Semantics {
				t.Errorf("only the interpreter should be common to %+v and %+v", b, other)
			}
		}
		bindings = append(bindings, b)
	}
}

func TestMismatchGivesNoResidual(t *testing.T) {
	pkg, sibling, foreign := bind(t, corevm0.BranchMix()), corevm0.BranchMix(), bind(t, corevm0.Bounds())
	sibling.Code[22].Arg++
	reps, _ := specialize.TypeOf(pkg.Source().Program, definitional.Entry, "arg1")
	for name, test := range map[string]struct {
		from   *definitional.Package
		change func(r *specialize.Request)
		want   error
	}{
		"another interpreter": {foreign, func(*specialize.Request) {}, definitional.ErrSource},
		"another entry":       {pkg, func(r *specialize.Request) { r.Entries = []string{"execute"} }, definitional.ErrSource},
		"another policy":      {pkg, func(r *specialize.Request) { r.Policy = specialize.Default }, definitional.ErrPolicy},
		"a dynamic image":     {pkg, func(r *specialize.Request) { r.Static = nil }, definitional.ErrSlots},
		"a static argument": {pkg, func(r *specialize.Request) {
			r.Static = append(r.Static, specialize.Static{Path: "arg1", Value: specialize.Scalar(reps, 2)})
		}, definitional.ErrSlots},
		"one operand changed": {pkg, func(r *specialize.Request) { r.Static[0].Value = bind(t, sibling).Image() }, definitional.ErrImage},
	} {
		r := test.from.Request()
		test.change(&r)
		v, err := specialize.Validate(test.from.Source(), r)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if s, err := pkg.Specialize(v); s != nil || !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
	if _, err := new(definitional.Package).Specialize(nil); !errors.Is(err, definitional.ErrPackage) {
		t.Errorf("the zero package: %v", err)
	}
	sibling.MaxStack++
	if _, err := definitional.Bind(sibling); err == nil {
		t.Error("a program that fails verification was bound")
	}
}
