//go:build amd64 || arm64

package instrument_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/instrument"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
)

// Each statement is repeated ten times, with fuel for 1,500 simple operations.
func TestMeterWorkChargesForWhatTakesTime(t *testing.T) {
	for statement, fits := range map[string]bool{
		"n += int(a[n&7])":                          true,
		"copy(a[:8], b[:])":                         true,
		"copy(a[:], b[:])":                          false,
		"clear(a[:])":                               false,
		"a = b":                                     false,
		"if a != b { n++ }":                         false,
		"if string(a[:]) < string(b[:]) { n++ }":    false,
		"var c [1 << 16]byte; n += int(c[n])":       false,
		"n += big(n)":                               false,
		"n += int(math.Jn(1<<50, float64(n+1)))":    false,
		strings.Repeat("n = n*3&0xffff + 1; ", 100): false,
	} {
		prog, err := gosrc.Compile("a.go", []byte(`package p; import "math"
func big(i int) int { var c [1 << 16]byte; return int(c[i]) }
func F(n int) int { var a, b [1 << 13]byte; for range 10 { `+statement+` }; return n + int(a[n&1]+b[n&1]) }`), "F")
		if err != nil {
			t.Fatal(err)
		}
		checked, err := core.Check(prog)
		if err == nil {
			checked, err = core.Check(instrument.MeterWork(checked))
		}
		if err == nil {
			err = interp.New(checked).Run(&interp.Env{Fuel: 1500, WeighsWork: true}, prog.Func("F"), []uint64{0}, make([]uint64, 1))
		}
		if fits && err != nil || !fits && !errors.Is(err, op.OutOfFuel) {
			t.Errorf("%.40s: got %v", statement, err)
		}
	}
}
