package realcpu

import (
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/residua/residua/x64image/support/modeltest"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

var trials = flag.Int("trials", 6, "random trials of each instruction form on each target")

func TestModelAgreesWithProcessor(t *testing.T) {
	for _, target := range x64target.Targets() {
		t.Run(target.String(), func(t *testing.T) {
			if target > pipeline.HostTarget() {
				t.Skip("this processor lacks the target")
			}
			p, failed, count := newProcessor(t, target), map[string]bool{}, 0
			modeltest.Trials(rand.New(rand.NewPCG(3, uint64(target))), target, *trials, func(trial *modeltest.Trial) {
				count++
				if err := trial.Check(p.run(t, trial)); err != nil && !failed[trial.Form] {
					failed[trial.Form] = true
					t.Errorf("%s: %v", trial.Form, err)
				}
			})
			t.Logf("%d trials of %d forms", count, count / *trials)
		})
	}
}

// A processor runs a trial's code between a prologue that loads a state and an epilogue that stores it.
type processor struct {
	code               []byte
	state              *modeltest.State
	prologue, epilogue []byte
}

func newProcessor(t *testing.T, target x64target.Target) *processor {
	const page = 4096
	memory, err := unix.Mmap(-1, 0, 2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { unix.Munmap(memory) })
	p := &processor{code: memory[:page], state: (*modeltest.State)(unsafe.Pointer(&memory[page]))}
	// Go passes the state in RAX, and relies on RBP, R14 and a zero XMM15.
	p.prologue = transfer([]byte{0x55, 0x41, 0x56, 0x49, 0x89, 0xc7}, target, false)  // push rbp; push r14; mov r15, rax
	p.epilogue = operand([]byte{0x9c, 0x41, 0x8f}, 0, unsafe.Offsetof(p.state.Flags)) // pushf; pop
	p.epilogue = transfer(p.epilogue, target, true)
	if target > x64target.Baseline {
		p.epilogue = append(p.epilogue, 0xc5, 0xf8, 0x77) // vzeroupper
	}
	p.epilogue = append(p.epilogue, 0x45, 0x0f, 0x57, 0xff, 0x41, 0x5e, 0x5d, 0xc3) // xorps xmm15, xmm15; pop r14; pop rbp; ret
	return p
}

// operand appends a register and the address R15+offset.
func operand(code []byte, register byte, offset uintptr) []byte {
	return binary.LittleEndian.AppendUint32(append(code, 0x87|register&7<<3), uint32(offset))
}

// transfer appends code that loads or stores all the registers of a state.
func transfer(code []byte, target x64target.Target, store bool) []byte {
	var state modeltest.State
	var direction byte
	if store {
		direction = 1
	}
	for r := range byte(16) {
		high := r >> 3
		prefix := [...][]byte{
			{0x41 | high<<2, 0x0f},
			{0xc4, 0xc1 ^ high<<7, 0x7c},
			{0x62, 0xd1 ^ high<<7, 0x7c, 0x48},
		}[target]
		code = operand(append(append(code, prefix...), 0x10+direction), r, unsafe.Offsetof(state.Vector)+64*uintptr(r)) // movups
		if r != 4 && r != 15 {
			code = operand(append(code, 0x49|high<<2, 0x8b-2*direction), r, unsafe.Offsetof(state.General)+8*uintptr(r)) // mov
		}
	}
	if target == x64target.AVX512 {
		code = operand(append(code, 0xc4, 0xc1, 0xf8, 0x90+direction), 1, unsafe.Offsetof(state.K1)) // kmovq
	}
	return code
}

func (p *processor) run(t *testing.T, trial *modeltest.Trial) *modeltest.State {
	protect := func(access int) {
		if err := unix.Mprotect(p.code, unix.PROT_READ|access); err != nil {
			t.Fatal(err)
		}
	}
	protect(unix.PROT_WRITE)
	copy(p.code, slices.Concat(p.prologue, trial.Code, p.epilogue))
	protect(unix.PROT_EXEC)
	*p.state = trial.Before
	entry := &struct{ address *byte }{&p.code[0]}
	(*(*func(*modeltest.State))(unsafe.Pointer(&entry)))(p.state)
	return p.state
}
