package cli

import (
	"bytes"
	"flag"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/residua/residua/tools/internal/atomicfile"
	"github.com/residua/residua/tools/internal/explain"
)

func explainCommand() command {
	var names []string
	for _, stage := range explain.Stages() {
		names = append(names, stage.Name)
	}
	return command{
		name: "explain", operands: "FILE FUNC", summary: "show what each stage made of a function",
		details: "Shows stages of the compilation as text, or all of them as one HTML page in which\nchoosing a line of source lights up its instructions. The stages are:\n  " +
			strings.Join(names, ", ") + "\n\n" + valuesHelp,
		examples: []string{"explain -o page.html sum.go Sum", "explain -stage code sum.go Sum", "explain -stage report,residual -static code=@prog.json vm.go Run"},
		setup: func(flags *flag.FlagSet) action {
			l := newLoader(flags).withTarget(flags)
			stages := flags.String("stage", "report,loops,checks,code,times", "the `stages` to show as text, or all")
			html := flags.Bool("html", false, "make the HTML page; a name that ends in .html or .htm implies it")
			output := flags.String("o", "", "write to `file` and not to standard output")
			return func(e *env, operands []string) error {
				if *stages == "all" {
					*stages = strings.Join(names, ",")
				}
				var chosen []explain.Stage
				for name := range strings.SplitSeq(*stages, ",") {
					stage, ok := explain.StageNamed(strings.TrimSpace(name))
					if !ok {
						return usageError{"explain", fmt.Sprintf("there is no stage %q; the stages are %s", name, strings.Join(names, ", "))}
					}
					chosen = append(chosen, stage)
				}
				if *html || isPage(*output) {
					chosen = nil
				}
				return explainStages(e, l, operands, chosen, *output)
			}
		},
	}
}

func isPage(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return ext == ".html" || ext == ".htm"
}

// explainStages makes the page if no stage is chosen.
func explainStages(e *env, l *loader, operands []string, stages []explain.Stage, output string) error {
	if len(operands) != 2 {
		return errOperands
	}
	s, _, err := l.load(e, operands)
	if err == nil {
		err = l.checkOutput(e, output)
	}
	if err != nil {
		return err
	}
	c, err := explain.Compile(s, l.target)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	parts := map[string]string{}
	if stages == nil {
		if err := c.HTML(&text); err != nil {
			return err
		}
		parts["html"] = text.String()
	}
	for _, stage := range stages {
		parts[stage.Name] = c.Text(stage)
		if len(stages) > 1 {
			fmt.Fprintf(&text, "== %s ==\n%s\n", stage.Title, parts[stage.Name])
		} else {
			text.WriteString(parts[stage.Name])
		}
	}
	if output == "" {
		return e.print(parts, text.String())
	}
	if err := atomicfile.Write(output, text.Bytes()); err != nil {
		return err
	}
	return e.print(map[string]string{"wrote": output}, "")
}
