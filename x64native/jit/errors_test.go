//go:build amd64 || arm64

package jit_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

const lookups = `
import "errors"

var ErrUser, ErrItem = errors.New("not found"), errors.New("not found")
var ErrFull = errors.New("full")

func find() error

func Equal(err error) bool { return err == ErrUser }
func Unequal(err error) bool { return !(ErrUser != err) }
func Switch(err error) bool {
	switch err {
	case nil, ErrFull: return false
	case ErrUser: return true
	}
	return false
}
func Table(err error) bool {
	for i, e := range []error{ErrFull, ErrUser} { if e == err { return i == 1 } }
	return false
}
func Field(err error) bool { type pair struct{ n int; e error }; return pair{1, err} == pair{1, ErrUser} }
func Host() bool { return find() == ErrUser }
func Is(err error) bool { return errors.Is(err, ErrUser) }
func Text(err error) string { return err.Error() }
func Pass(err error, n int) error {
	if err != nil && err != ErrFull { return err }
	if n == 0 { return ErrFull }
	return ErrUser
}`

var errUser, errItem = errors.New("not found"), errors.New("not found")

type textError string

func (e textError) Error() string { return string(e) }

func undecided(t testing.TB, err error) {
	t.Helper()
	is(t, err, jit.ErrUndecided)
	refused[error](t, err, `jit.Error("ErrUser"`)
}

func TestErrorsCompareByIdentity(t *testing.T) {
	onEngines(t, func(e engine) {
		cache := jit.Cached(jit.NewCache(10))
		for _, entry := range []string{"Equal", "Unequal", "Switch", "Table", "Field"} {
			bound, unbound := e.compile(lookups, entry, cache, jit.Error("ErrUser", errUser)), e.compile(lookups, entry, cache)
			e.returns(bound, list(errUser), true)
			e.returns(bound, list(errItem), false)
			for _, other := range list(nil, io.EOF, textError("not found"), fmt.Errorf("%w", errUser)) {
				e.returns(unbound, list(other), false)
			}
			undecided(e, second(unbound.Call(background, errItem)))
			undecided(e, second(must(jit.Bind[error, bool](unbound))(e).Call(background, errUser)))
			frame := unbound.NewFrame()
			jit.Set(frame, 0, errUser)
			undecided(e, frame.Call(background))
		}
		find := jit.Grant("find", func() error { return errItem })
		undecided(e, second(e.compile(lookups, "Host", find).Call(background)))
		e.returns(e.compile(lookups, "Host", find, jit.Error("ErrUser", errUser)), nil, false)
		undecided(e, second(e.compile(lookups, "Is").Call(background, errItem)))
		refused[*core.Trap](e, second(e.compile(lookups, "Text").Call(background, errItem)), "jit.Error")

		const text = "core 1\nerror ErrUser \"not found\"\nfunc F(e error) -> bool {\nswitch e, 1: yes, default: no\nyes:\nreturn true\nno:\nreturn false\n}"
		undecided(e, second(e.compile(text, "F").Call(background, errItem)))
	})
}

func TestErrorsPassThroughAsThemselves(t *testing.T) {
	onEngines(t, func(e engine) {
		pass, other := e.compile(lookups, "Pass"), e.compile(lookups, "Pass", jit.Static("n", 1))
		foreign := must(other.Call(background, nil))(e)[0]
		for _, err := range list(errItem, errUser, foreign) {
			e.equal(must(pass.Call(background, err, 0))(e)[0] == err, true)
			e.equal(must(other.Call(background, err))(e)[0] == err, true)
		}
		undecided(e, second(e.compile(lookups, "Equal", jit.Error("ErrUser", errUser)).Call(background, foreign)))
		is(e, second(other.Call(background, errors.New("full"))), jit.ErrUndecided)
	})
}

func TestSentinelMatchesOnlyAMessageThatIdentifiesIt(t *testing.T) {
	// The entry does not reach ErrItem.
	unit := must(jit.Compile(must(gosrc.Compile("p.go", []byte("package p"+lookups), "Pass"))(t), "Pass"))(t)
	is(t, must(unit.Call(background, nil, 0))(t)[0].(error), errors.New("full"))
	if got := must(unit.Call(background, nil, 1))(t)[0].(error); errors.Is(got, errItem) {
		t.Error("ErrUser is taken for ErrItem")
	}
}

func TestErrorOptionsThatLoseIdentity(t *testing.T) {
	prog := parse(t, lookups)
	is(t, second(jit.Compile(prog, "Equal", jit.Error("ErrUser", errUser), jit.Error("ErrItem", errUser))), jit.ErrOption)
	refused[*jit.ArgumentError](t, second(jit.Compile(prog, "Equal", jit.Static("err", errItem))), "jit.Error")
	e := engine{t, nil}
	e.returns(e.compile(lookups, "Equal", jit.Static("err", errUser), jit.Error("ErrUser", errUser)), nil, true)
}

func TestTieredCodeComparesErrorsByIdentity(t *testing.T) {
	e := native(t)
	u := e.compile(lookups, "Switch", jit.Tiered(20))
	for range 20 {
		e.returns(u, list(io.EOF), false)
	}
	is(t, u.Wait(background), nil)
	e.equal(u.Engine(), jit.Native)
	undecided(t, second(u.Call(background, errItem)))
}
