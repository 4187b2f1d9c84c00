//go:build amd64 || arm64

package jit_test

import (
	"reflect"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
)

// wipe zeroes all that can be reached through exported fields, other than types.
func wipe(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() && v.Type() != reflect.TypeFor[*core.Type]() {
			wipe(v.Elem())
		}
	case reflect.Slice:
		all := v.Slice(0, v.Cap())
		for i := range all.Len() {
			wipe(all.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				wipe(v.Field(i))
			}
		}
	}
	if v.CanSet() {
		v.SetZero()
	}
}

func TestNothingExportedReachesACheckedProgram(t *testing.T) {
	const src = `import ("errors"; "math")
var table, errBad = [...]int{10, 20, 30}, errors.New("bad")
func twice(n int) int
func F(i, j int) int {
	if i < 0 { panic(errBad) }
	return twice(table[i]) + table[j] + int(math.Exp(float64(i-j)))
}`
	for name, option := range map[string]func(*jit.Stages, *pipeline.Artifact) jit.Option{
		"source": func(*jit.Stages, *pipeline.Artifact) jit.Option { return nil },
		"cache":  func(*jit.Stages, *pipeline.Artifact) jit.Option { return jit.Cached(jit.NewCache(1)) },
		"tiered": func(*jit.Stages, *pipeline.Artifact) jit.Option { return jit.Tiered(1) },
		"trace":  func(s *jit.Stages, _ *pipeline.Artifact) jit.Option { return jit.Trace(s) },
		"rewrite": func(_ *jit.Stages, kept *pipeline.Artifact) jit.Option {
			return jit.Rewrite(func(a *pipeline.Artifact) error { kept.Final = a.Final; return nil })
		},
	} {
		t.Run(name, func(t *testing.T) {
			e, prog := engine{t, nil}, parse(t, src)
			stages, kept, hash := new(jit.Stages), new(pipeline.Artifact), prog.Hash()
			compiled := must(jit.Translate(prog, "F", option(stages, kept)))(t)
			wipe(reflect.ValueOf([]*core.Program{prog}))
			wipe(reflect.ValueOf(stages))
			wipe(reflect.ValueOf(kept))
			validated := must(compiled.Validate())(t)
			wipe(reflect.ValueOf(stages))
			wipe(reflect.ValueOf(validated.Manifest()))
			authorized := must(validated.CheckCapabilities(jit.Grants{"twice": func(n int) int { return 2 * n }}))(t)
			u := must(must(authorized.Link())(t).Publish())(t)
			wipe(reflect.ValueOf(u.Signature()))
			for range 2 {
				e.returns(u, list(1, 1), 61)
				is(t, u.Wait(background), nil)
				e.returns(u, list(2, 2), 91)
				refused[*core.Trap](t, second(u.Call(background, -1, 0)), "bad")
				u.Invalidate()
			}
			e.equal(u.Info().Identity.Program, hash)
		})
	}
}
