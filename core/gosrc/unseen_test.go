package gosrc_test

import (
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/interp"
)

func TestInterfacesDoNotGuessAboutUnseenTypes(t *testing.T) {
	const src = `package p
import ("sort"; "time")
type (
	inner struct{}
	supplied struct{ time.Duration }
	ambiguous struct{ time.Month; inner }
	sliced struct{ s sort.IntSlice }
	stringer interface{ String() string }
)
func (inner) String() string { return "" }
func Supplied() bool { _, ok := any(supplied{}).(stringer); return ok }
func Missing() bool { _, ok := any(&supplied{}).(interface{ Quack() }); return ok }
func Ambiguous() bool { _, ok := any(ambiguous{}).(stringer); return ok }
func Private() bool { _, ok := any(&supplied{}).(interface{ quack() }); return ok }
func Compared() bool { return any(sliced{}) == any(sliced{}) }
func (inner) At(time.Month) {}
func Signature() bool { _, ok := any(inner{}).(interface{ At(time.Weekday) }); return ok }
func Literal() bool { _, ok := any(struct{ t time.Month }{}).(struct{ t time.Weekday }); return ok }`
	for _, entry := range []string{"Supplied", "Missing", "Ambiguous", "Compared", "Signature", "Literal"} {
		_, err := gosrc.Compile("p.go", []byte(src), entry)
		if err == nil || !strings.HasPrefix(err.Error(), "p.go:") || !strings.Contains(err.Error(), "not built in") {
			t.Errorf("%s: got %v", entry, err)
		}
	}
	// No other package can supply an unexported method.
	prog, err := gosrc.Compile("p.go", []byte(src), "Private")
	if err != nil {
		t.Fatal(err)
	}
	results := []uint64{1}
	if err := interpreter(t, prog).Run(&interp.Env{}, prog.Func("Private"), nil, results); err != nil || results[0] != 0 {
		t.Errorf("Private: got %v and the error %v, want false", results, err)
	}
}
