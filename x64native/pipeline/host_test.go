package pipeline

import (
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/residua/residua/x64target"
)

func TestEveryExtensionIsRequired(t *testing.T) {
	x, actual := &cpu.X86, cpu.X86
	defer func() { cpu.X86 = actual }()
	// The extensions without which each target is the best.
	lacking := [...][]*bool{
		x64target.Baseline: {&x.HasAVX, &x.HasAVX2, &x.HasBMI1, &x.HasBMI2, &x.HasFMA, &x.HasLZCNT, &x.HasPOPCNT, &x.HasSSSE3, &x.HasSSE41, &x.HasSSE42},
		x64target.AVX2:     {&x.HasAVX512, &x.HasAVX512F, &x.HasAVX512BW, &x.HasAVX512CD, &x.HasAVX512DQ, &x.HasAVX512VL},
		x64target.AVX512:   {&x.HasAES},
	}
	for _, extensions := range lacking {
		for _, has := range extensions {
			*has = true
		}
	}
	for want, extensions := range lacking {
		for i, has := range extensions {
			*has = false
			if got := HostTarget(); got != x64target.Target(want) {
				t.Errorf("without extension %d of those for %v: got %v", i, x64target.Target(want), got)
			}
			*has = true
		}
	}
}
