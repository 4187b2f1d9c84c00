package differential

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/corpus/gen"
)

// Residual specializes a case to some of its arguments, which the seed picks, and
// returns the interpreter of the residual program.
func Residual(checked *core.Checked, test gen.Case, seed uint64) (Engine, *specialize.Result, error) {
	f, random := checked.Program.Funcs[0], rand.New(rand.NewPCG(seed, 0))
	request, share := specialize.Request{Entries: []string{f.Name}}, random.Float64()*1.25
	var dynamic []int // lanes
	lane := 0
	for i, arg := range test.Args {
		t := f.Types[f.Params()[i]]
		if random.Float64() < share && (arg.Constant || !t.Kind().IsView()) {
			request.Static = append(request.Static, specialize.Static{Path: f.ParamNames[i], Value: staticValue(test, arg, t)})
		} else {
			for j := range t.NumLanes() {
				dynamic = append(dynamic, lane+j)
			}
		}
		lane += t.NumLanes()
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
	return Engine{"residual program", func(c *Call) error {
		args := make([]uint64, len(dynamic))
		for i, lane := range dynamic {
			args[i] = c.Args[lane]
		}
		return p.Run(&interp.Env{Host: c.host}, 0, args, c.Results)
	}}, result, nil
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
	for _, word := range []int{0, arg.Len, arg.Cap}[:t.NumLanes()] {
		header = binary.LittleEndian.AppendUint64(header, uint64(word))
	}
	return specialize.Constant(
		core.Data{Type: t, Bytes: header, Links: []core.Link{{Target: 1}}},
		core.Data{Type: target, Bytes: test.Buffers[arg.Buffer][arg.Offset:][:target.Size()]},
	)
}
