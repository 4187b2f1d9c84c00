package vmgen

import (
	"fmt"
	"testing"

	"github.com/residua/residua/corpus/corevm0"
)

func ExampleProgram() {
	p := Program().Example(1)
	fmt.Println(p.Args, p.Verify())
	// Output: [ArrayF64 I64] <nil>
}

func TestProgramsEndAndCoverTheMachine(t *testing.T) {
	const programs = 1000
	opcodes := map[corevm0.Opcode]bool{}
	outcomes := map[error]int{}
	for seed := range programs {
		p := Program().Example(seed)
		for _, in := range p.Code {
			opcodes[in.Op] = true
		}
		_, err := p.Eval(Array().Example(seed), Reps().Example(seed))
		outcomes[err]++
	}
	if len(opcodes) != 16 || len(outcomes) != 2 || outcomes[nil] < programs/3 || outcomes[corevm0.ErrBounds] == 0 {
		t.Errorf("opcodes %v, outcomes %v", opcodes, outcomes)
	}
}
