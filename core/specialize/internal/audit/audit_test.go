package audit_test

import (
	"errors"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/audit"
	"github.com/residua/residua/core/specialize/internal/fixture"
	"github.com/residua/residua/core/specialize/internal/statics"
)

func TestAccessesThatBypassAStaticField(t *testing.T) {
	for body, refused := range map[string]bool{
		"at = field m, steps\n r = load at":                                                 false,
		"up = field m, parent\n p = load up\n at = field p, steps\n r = load at":            false,
		"up = field m, parent\n p = load up\n at = field p, code\n s = load at\n r = len s": true,
		"own: *vm = scratch\n at = field own, code\n s = load at\n r = len s":               false,
	} {
		f := fixture.New(t, "record vm {code string, steps int, parent *vm}\nfunc run(m *vm) -> int {\n "+body+"\n return r\n}", "")
		code := &statics.Field{Path: "m.code", Type: core.String, Value: new(statics.Value), Behind: true}
		source := f.Drafts.Source
		a := audit.Auditor{P: source.Source.Program, Source: source.Source, Statics: f.Drafts.Pool.Statics, Layouts: source.Layouts}
		_, err := a.CheckFields([]int{0}, [][]*statics.Field{{{Type: f.Entry.Types[0], Fields: []*statics.Field{code, nil, nil}}}})
		if e, ok := errors.AsType[*statics.Error](err); ok != refused || ok && e.Path != "m.code" {
			t.Errorf("got %v for\n %s", err, body)
		}
	}
}
