package explain

import (
	"fmt"
	"strings"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/safety"
)

// proofRows proves the final Machine IR safe, and shows each goal with the facts that add up to it.
func (c *Compilation) proofRows() (rows []Row) {
	p := c.Stages.Artifact.Final
	proof, err := safety.Prove(p, safety.Options{Explain: true, Patient: true, Evidence: c.Stages.Artifact.Set.Envelope.Saves})
	last, ending := safety.Step{Func: -1}, " accesses proved"
	if unproved := c.Stages.Artifact.Unproved; unproved != nil {
		rows, ending = append(rows, Row{Text: "the optimized code was not proved: " + unproved.Error()}), ending+", after falling back"
	}
	for _, step := range proof.Steps {
		f := p.Funcs[step.Func]
		if step.Func != last.Func {
			rows = append(rows, Row{Text: fmt.Sprintf("func %q", f.Name), Heading: true})
		}
		if step.Func != last.Func || step.Block != last.Block || step.Value != last.Value {
			text, pos := f.EndString(step.Block), f.Blocks[step.Block].End.Pos
			if step.Value != machineir.NoValue {
				text, pos = f.InstrString(step.Value), f.Instrs[step.Value].Pos
			}
			rows = append(rows, Row{Text: fmt.Sprintf("b%d: %s", step.Block, text), Places: p.Positions.AppendChain(nil, pos)})
		}
		rows, last = append(rows, Row{Text: "\t" + step.Goal}), step
		if len(step.Facts) > 0 {
			rows = append(rows, Row{Text: "\t\tby " + strings.Join(step.Facts, ", ")})
		}
	}
	if err != nil {
		return append(rows, Row{Text: "not proved: " + err.Error()})
	}
	return append(rows, Row{Text: fmt.Sprint(proof.Accesses, ending)})
}
