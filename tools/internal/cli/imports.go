package cli

import (
	"flag"

	"github.com/residua/residua/tools/support/importgraph"
)

func importsCommand() command {
	return command{
		name: "imports", operands: "[DIR]", summary: "show the import graph of a checkout, for an audit",
		details:  "Shows what imports what in the workspace that holds DIR, marking the trusted\npackages and each use of unsafe, assembly and system calls.",
		examples: []string{"imports", "imports -packages", "imports -format mermaid"},
		setup: func(flags *flag.FlagSet) action {
			packages := flags.Bool("packages", false, "show packages and not modules")
			name := flags.String("format", string(importgraph.Text), "the `format`: text, mermaid or json")
			return func(e *env, operands []string) error {
				format := importgraph.Format(*name)
				switch {
				case len(operands) > 1:
					return errOperands
				case e.json:
					format = importgraph.JSON
				case format != importgraph.Text && format != importgraph.Mermaid && format != importgraph.JSON:
					return usageError{"imports", "the formats are text, mermaid and json"}
				}
				g, err := importgraph.Load(append(operands, ".")[0])
				if err != nil {
					return err
				}
				if *packages {
					return importgraph.Write(e.stdout, g.Packages, format)
				}
				return importgraph.Write(e.stdout, g.Modules, format)
			}
		},
	}
}
