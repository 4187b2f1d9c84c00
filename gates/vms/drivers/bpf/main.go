// Bpf runs a packet filter on one Ethernet frame after another. Each line of a filter
// is an instruction's four numbers (code, jt, jf, k), and then any comment.
package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"

	"golang.org/x/net/bpf"

	"github.com/residua/residua/gates/vms/internal/driver"
)

func main() {
	packets := makePackets()
	driver.Main(func(source string) (driver.Program, error) { return compile(source, packets) })
}

func compile(source string, packets [][]byte) (driver.Program, error) {
	runs, text, err := driver.CutRuns(source)
	if err != nil {
		return nil, err
	}
	var filter []bpf.Instruction
	for line := range strings.Lines(text) {
		var raw bpf.RawInstruction
		if _, err := fmt.Sscan(line, &raw.Op, &raw.Jt, &raw.Jf, &raw.K); err != nil {
			return nil, fmt.Errorf("instruction %d: %w", len(filter), err)
		}
		filter = append(filter, raw.Disassemble())
	}
	vm, err := bpf.NewVM(filter)
	if err != nil {
		return nil, err
	}
	return func(_ context.Context, _ int, out io.Writer) error {
		var digest driver.Digest
		var accepted int
		for i := range runs {
			n, err := vm.Run(packets[i%packetCount])
			if err != nil {
				return err
			}
			digest.Add(n)
			accepted += min(n, 1)
		}
		_, err := fmt.Fprintf(out, "digest %x, %d accepted\n", digest, accepted)
		return err
	}, nil
}

const packetCount = 256

// makePackets returns TCP, UDP and ICMP over IPv4 for the most part, with some IPv6, ARP, fragments and truncated frames.
func makePackets() [][]byte {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...uint16) uint16 { return choices[r.IntN(len(choices))] }
	noise := rand.NewChaCha8([32]byte{})
	packets := make([][]byte, packetCount)
	for i := range packets {
		p := make([]byte, pick(64, 90, 128, 300))
		noise.Read(p)
		put := func(at int, value uint16) { binary.BigEndian.PutUint16(p[at:], value) }
		kind, protocol, transport := pick(0x800, 0x800, 0x800, 0x800, 0x800, 0x86dd, 0x806), byte(pick(6, 6, 6, 17, 1)), 34
		put(12, kind)
		if kind == 0x86dd {
			p[20], transport = protocol, 54
		} else {
			p[14], p[23], p[46] = 0x45, protocol, 0x50
			put(16, uint16(len(p)-14))
			put(20, pick(0, 0x4000, 0x4000, 0x4000, 185))
			put(26, pick(0x0a00, 0x0a01, 0xc0a8, 0xac10))
			copy(p[54:], []string{"GET ", "POST", "\x16\x03"}[r.IntN(3)])
		}
		put(transport+2, pick(80, 443, 443, 53, 22, 8080))
		if r.IntN(40) == 0 {
			p = p[:r.IntN(40)]
		}
		packets[i] = p
	}
	return packets
}
