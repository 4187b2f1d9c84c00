package specialize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/budget"
)

// Report tells what specializing achieved, and what stood in its way.
type Report struct {
	Policy            Policy
	Usage             budget.Budget
	Functions, Blocks int // of the residual program
	// Plain says that the default budget ran out, so that no keys were used and little was unfolded.
	Plain bool
	// Overrun, unless it is nil, says how the default budget ran out. Directives were then ignored.
	Overrun *BudgetError
	Loops   []Loop
	// Accesses lists the indexes into static data or scratch that stayed dynamic.
	// Each keeps that memory in the residual program.
	Accesses []Dynamic
}

// Interprets reports whether some loop still fetches opcodes at run time, always or after some jumps.
func (r Report) Interprets() bool {
	return slices.ContainsFunc(r.Loops, func(l Loop) bool { return l.Interpreted || l.PartlyInterpreted })
}

// Loop tells what became of a loop of the source.
type Loop struct {
	Pos      core.Position
	Keys     []string
	Inferred bool // whether no directive names its keys
	Versions int  // of its header
	// Interpreted says that the loop still fetches opcodes at run time, with no version for any of them.
	Interpreted bool
	// PartlyInterpreted says that it has versions, but fetches opcodes at run time after some jumps:
	// to code that is not static, or to a target that its jump tables lack.
	PartlyInterpreted bool
	// Generalized lists the keys that were made dynamic, and Jumps those that go through a jump table.
	Generalized, Jumps []Dynamic
	// Carried lists the variables and cells that stayed dynamic from one iteration to the next.
	Carried []Dynamic
}

// Dynamic tells why a value is not static.
type Dynamic struct {
	Name  string
	Pos   core.Position // where it is used
	Why   string        // such as "depends on the load"
	Cause core.Position // the line that made it so
}

func (d Dynamic) String() string { return fmt.Sprintf("%s %s at %v", d.Name, d.Why, d.Cause) }

// String formats the report for a user.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "residual functions: %d, blocks: %d (%v policy)\n", r.Functions, r.Blocks, r.Policy)
	if r.Plain {
		b.WriteString("the budget ran out, so no keys were used\n")
	} else if r.Overrun != nil {
		b.WriteString("the budget ran out, so directives were ignored\n")
	}
	if e := r.Overrun; e != nil && e.Variable != "" {
		fmt.Fprintf(&b, "\t%s kept changing at %v\n", e.Variable, e.Pos)
	}
	for _, l := range r.Loops {
		keys := "no keys"
		if len(l.Keys) > 0 {
			keys = "keys " + strings.Join(l.Keys, " ")
			if l.Inferred {
				keys = "inferred " + keys
			}
		}
		fmt.Fprintf(&b, "%v: loop with %s; versions: %d\n", l.Pos, keys, l.Versions)
		if l.Interpreted {
			b.WriteString("\tstill an interpreter: keep its program counter in a variable or a plain field, and name it as a key\n")
		} else if l.PartlyInterpreted {
			b.WriteString("\tpartly an interpreter: a jump may lead to code that is not static, or that no jump table has\n")
		}
		for i, list := range [][]Dynamic{l.Generalized, l.Jumps, l.Carried} {
			for _, d := range list {
				fmt.Fprintf(&b, "\t%s: %v\n", [...]string{"no longer a key", "jump table", "dynamic"}[i], d)
			}
		}
	}
	for _, d := range r.Accesses {
		fmt.Fprintf(&b, "%v: dynamic index: %v\n", d.Pos, d)
	}
	return b.String()
}
