package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/residua/residua/corpus/support/bpf"
	"github.com/residua/residua/corpus/support/guests"
	"github.com/residua/residua/x64native/jit"
	netbpf "golang.org/x/net/bpf"
)

// filterSection times packet filters with one call for each packet.
func filterSection() section {
	names := []string{"x/net/bpf", "go", "residua"}
	return section{"filter", names, func(c *config) error {
		const count = 256 // a power of two
		packets := bpf.Packets(rand.New(rand.NewPCG(1, 1)), count)
		t := newTable(c, "Packet filters, per packet with its call", names)
		for _, s := range bpf.Samples() {
			err := t.measure(s.Name, func(engine string) (task, error) {
				filter, release, err := newFilter(engine, s.Code)
				if err != nil {
					return task{}, err
				}
				for _, packet := range packets {
					if got, err := filter(packet); err != nil || got != bpf.Run(s.Code, packet) {
						return task{}, fmt.Errorf("it keeps %d bytes of %x (error: %v)", got, packet, err)
					}
				}
				return task{close: release, repeat: func(n int) error {
					for i := range n {
						if _, err := filter(packets[i&(count-1)]); err != nil {
							return err
						}
					}
					return nil
				}}, nil
			})
			if err != nil {
				return err
			}
		}
		t.finish()
		return nil
	}}
}

func newFilter(engine string, code []bpf.Instr) (filter func(packet []byte) (uint32, error), release func(), err error) {
	switch engine {
	case "go":
		return func(packet []byte) (uint32, error) { return bpf.Run(code, packet), nil }, nil, nil
	case "x/net/bpf":
		instrs := make([]netbpf.Instruction, len(code))
		for i, in := range code {
			instrs[i] = netbpf.RawInstruction(in).Disassemble()
		}
		vm, err := netbpf.NewVM(instrs)
		return func(packet []byte) (uint32, error) {
			kept, err := vm.Run(packet)
			return uint32(kept), err
		}, nil, err
	}
	unit, err := specializeGuest(bpf.Source, "Run", guests.Run{Static: []guests.Static{{Path: "code", Value: code}}})
	if err != nil {
		return nil, nil, err
	}
	type in struct{ Packet []byte }
	run, err := jit.Bind[in, uint32](unit)
	ctx := context.Background()
	return func(packet []byte) (uint32, error) { return run.Call(ctx, in{packet}) }, func() { unit.Close() }, err
}
