package differential

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/x64native/jit"
)

// chooseStatic picks the arguments to specialize a case to: any scalars, and views of constant memory.
func chooseStatic(test gen.Case, seed uint64) []bool {
	f, random := test.Program.Funcs[0], rand.New(rand.NewPCG(seed, 0))
	static, share := make([]bool, len(test.Args)), random.Float64()*1.25
	for i, arg := range test.Args {
		static[i] = random.Float64() < share && (arg.Constant || !f.Types[f.Params()[i]].Kind().IsView())
	}
	return static
}

// residualUnits returns an interpreted and a native unit whose static arguments, which
// the seed picks, are given to package jit as Go values, and the native one's final Machine IR.
// It returns none if the seed picks none.
func residualUnits(test gen.Case, seed uint64) ([]Engine, error) {
	return unitsFor(test, chooseStatic(test, seed))
}

// unitsFor is residualUnits for a given choice of static arguments.
func unitsFor(test gen.Case, static []bool) ([]Engine, error) {
	c := newCall(test)
	var options []jit.Option
	taken := make([]bool, len(test.Buffers)) // Static views that overlap may be refused.
	for i, arg := range test.Args {
		if static[i] && c.paramType(i).Kind().IsView() {
			static[i], taken[arg.Buffer] = !taken[arg.Buffer], true
		}
		if static[i] {
			options = append(options, jit.Static(test.Program.Funcs[0].ParamNames[i], c.goValue(i)))
		}
	}
	if options == nil {
		return nil, nil
	}
	interpreted, err := unitEngine(fmt.Sprint("residual program for ", static), test.Program, static, append(slices.Clip(options), jit.Interpret())...)
	if err != nil {
		return nil, err
	}
	var stages jit.Stages
	native, err := unitEngine(fmt.Sprint("native residual program for ", static), test.Program, static, append(options, jit.Trace(&stages))...)
	if err != nil || stages.Artifact.Final == nil {
		return []Engine{interpreted, native}, err
	}
	final := evaluator(fmt.Sprint("final Machine IR of the residual program for ", static), stages.Core, stages.Artifact.Final)
	return []Engine{interpreted, withoutStatic(final, static), native}, nil
}

// withoutStatic returns an engine that passes only the dynamic arguments on to that of a residual program.
func withoutStatic(residual Engine, static []bool) Engine {
	return Engine{residual.Name, func(c *Call) error {
		all := c.Args
		c.Args = nil
		for i := range static {
			n := c.paramType(i).NumWords()
			if !static[i] {
				c.Args = append(c.Args, all[:n]...)
			}
			all = all[n:]
		}
		return residual.Run(c)
	}}
}

// Residual gives the arguments that the seed picks straight to the specializer,
// and returns the interpreter of the residual program.
func Residual(checked *core.Checked, test gen.Case, seed uint64) (Engine, *specialize.Result, error) {
	f, static := checked.Program.Funcs[0], chooseStatic(test, seed)
	request := specialize.Request{Entries: []string{f.Name}}
	for i, arg := range test.Args {
		t := f.Types[f.Params()[i]]
		if static[i] {
			request.Static = append(request.Static, specialize.Static{Path: f.ParamNames[i], Value: staticValue(test, arg, t)})
		}
	}
	validated, err := specialize.Validate(checked, request)
	if err != nil {
		return Engine{}, nil, err
	}
	result, err := validated.Run()
	if err != nil {
		return Engine{}, nil, err
	}
	p := interp.New(result.Residual)
	run := func(c *Call) error { return p.Run(&interp.Env{Host: c.host}, 0, c.Args, c.Results) }
	return withoutStatic(Engine{"residual program", run}, static), result, nil
}

func staticValue(test gen.Case, arg gen.Arg, t *core.Type) specialize.Value {
	if !t.Kind().IsView() {
		return specialize.Scalar(t, arg.Bits)
	}
	target := t.Elem()
	if t.Kind() != op.Ref {
		target = core.ArrayOf(max(arg.Len, arg.Cap), target)
	}
	var header []byte
	for _, word := range []int{0, arg.Len, arg.Cap}[:t.NumWords()] {
		header = binary.LittleEndian.AppendUint64(header, uint64(word))
	}
	return specialize.Constant(
		core.Data{Type: t, Bytes: header, Links: []core.Link{{Target: 1}}},
		core.Data{Type: target, Bytes: test.Buffers[arg.Buffer][arg.Offset:][:target.Size()]},
	)
}
