package main

import (
	"errors"
	"os"
	"slices"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/gates/bench/outside"
	"github.com/residua/residua/x64native/jit"
)

// outsideSection compares Residua with go build on programs that we did not write.
func outsideSection() section {
	names := []string{"go", "residua"}
	return section{"outside", names, func(c *config) (err error) {
		programs := slices.DeleteFunc(outside.All(), func(p outside.Program) bool { return !c.wants(p.Name, p.HeldOut) })
		if len(programs) == 0 {
			return nil
		}
		inputs, err := outside.NewInputs()
		if err != nil {
			return err
		}
		sources, err := outside.Sources(programs)
		if err != nil {
			return err
		}
		dir := c.keep
		if dir == "" {
			dir, err = os.MkdirTemp("", "residua-bench")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
		}
		peer, err := outside.StartPeer(dir, sources)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, peer.Close()) }()

		t := newTable(c, "Outside programs", names)
		for _, p := range programs {
			var want outcome
			want.results, want.written, err = peer.Call(p.Name, p.Args(inputs))
			if err != nil {
				return err
			}
			err = t.measure(rowName(p.Name, p.HeldOut), func(engine string) (task, error) {
				if engine == "go" {
					return task{timed: peer.Time}, nil
				}
				prog, err := gosrc.Compile(p.Name+".go", sources[p.Name], outside.Entry)
				if err != nil {
					return task{}, err
				}
				args := p.Args(inputs)
				var options []jit.Option
				if p.ErrorType != nil {
					options = append(options, jit.Type(p.ErrorType.Name, p.ErrorType.Go))
				}
				in, err := loadResidua(prog, outside.Entry, args, options...)
				if err != nil {
					return task{}, err
				}
				return want.task(in, args)
			})
			if err != nil {
				return err
			}
		}
		t.finishApart()
		return nil
	}}
}
