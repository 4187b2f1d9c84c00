package opt

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/sweep"
)

// PassNames returns the names of the passes that change a program.
func PassNames() (names []string) {
	for _, stage := range table {
		for _, p := range stage.passes {
			if p.name != "list checks" && !slices.Contains(names, p.name) {
				names = append(names, p.name)
			}
		}
	}
	return names
}

// RunPass runs the first pass of a name on every function, or on the program if that is what it takes.
// Nothing is cleaned up before or after. It reports whether there is such a pass.
func RunPass(p *mir.Program, name string, features mir.Features) bool {
	for id := range stageID(len(table)) {
		for i := range table[id].passes {
			if pass := &table[id].passes[i]; pass.name == name {
				drive(p, Options{Features: features}, func(d *driver) { d.runAlone(id, pass) })
				return true
			}
		}
	}
	return false
}

func (d *driver) runAlone(stage stageID, p *pass) {
	d.cleanup = &table[stage].cleanup
	d.grant(loopGrowth)
	components := d.graph.Components()
	if stage == pruning || stage == linking {
		p.run(d)
		return
	}
	for _, c := range components {
		for _, fn := range c.Nodes {
			d.open(fn)
			d.function().Census = sweep.Count(&d.e)
			p.run(d)
			d.e.Commit()
		}
	}
}
