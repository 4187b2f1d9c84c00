package main

import (
	"math/rand/v2"
	"testing"

	"github.com/residua/residua/corpus/support/bpf"
)

// These sections fail if specialized code differs from Go.
func TestGuestSections(t *testing.T) {
	output := runReport(t, "-sections", "guests,branchmix,filter,scale")
	expect(t, output, "| tiny fib |", "corevm0, brainfuck, bpf, tiny", "residual blocks", "| tcp-dst-port-80 |", "| 1000 |")
}

func TestFiltersAgreeWithNetBPF(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	packets := bpf.Packets(r, 20)
	for i := range 2000 {
		code := bpf.Random(r, false)
		reference, _, err := newFilter("x/net/bpf", code)
		if err != nil {
			t.Fatal(err)
		}
		engine := "go"
		if i%20 == 0 {
			engine = "residua"
		}
		filter, release, err := newFilter(engine, code)
		if err != nil {
			t.Fatal(err)
		}
		for _, packet := range packets {
			want, _ := reference(packet)
			if got, err := filter(packet); got != want || err != nil {
				t.Fatalf("%s keeps %d bytes (error: %v), want %d, of %x under %v", engine, got, err, want, packet, code)
			}
		}
		if release != nil {
			release()
		}
	}
}
