package pipeline_test

import (
	"context"
	"runtime"
	"testing"
	"weak"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

func watch[T any](p *T) (alive func() bool) {
	w := weak.Make(p)
	return func() bool { return w.Value() != nil }
}

// The stages keep their buffers for good, and a small program may have any amount of constant data.
func TestIdleStagesKeepNoProgramAlive(t *testing.T) {
	const source = `package p
const table = "0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz"
func digit(x int) byte { return table[x&63] }
func F(s []byte, x int) {
	for i := range s { s[i] += byte(x) }
	for i := 1; i < x; i++ { s[i] = digit(int(s[i-1])) }
}`
	compile := func() map[string]func() bool {
		p, err := gosrc.Compile("p.go", []byte(source), "F")
		if err != nil {
			t.Fatal(err)
		}
		value := new([64]byte)
		limits := core.Limits{Context: context.WithValue(context.Background(), t, value)}
		checked, err := core.CheckWithin(limits, p)
		if err != nil {
			t.Fatal(err)
		}
		a, _, err := pipeline.Compile(checked, []int{p.Func("F")}, pipeline.Options{Target: x64target.AVX2, Limits: limits})
		if err != nil {
			t.Fatal(err)
		}
		return map[string]func() bool{
			"Core": watch(p), "Machine IR": watch(a.Final), "constant data": watch(&a.Final.Data.Bytes[0]), "context": watch(value),
		}
	}
	watched := compile()
	runtime.GC()
	runtime.GC()
	for name, alive := range watched {
		if alive() {
			t.Errorf("the %s is still alive", name)
		}
	}
}
