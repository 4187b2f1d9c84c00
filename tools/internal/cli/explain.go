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
			strings.Join(names, ", ") + "\n\nWith -run it shows a run of a VM that has a JIT from residua generate instead.\n\n" + valuesHelp,
		examples: []string{"explain -o page.html sum.go Sum", "explain -stage code sum.go Sum", "explain -stage report,residual -static code=@prog.json vm.go Run", "explain -run run.json -o page.html ./vm"},
		setup: func(flags *flag.FlagSet) action {
			l := newLoader(flags).withTarget(flags)
			stages := flags.String("stage", "report,loops,checks,code,times", "the `stages` to show as text, or all")
			html := flags.Bool("html", false, "make the HTML page; a name that ends in .html or .htm implies it")
			output := flags.String("o", "", "write to `file` and not to standard output")
			run := flags.String("run", "", "show a VM's run from the `file` that RESIDUA=save=FILE wrote; the operand is then the VM's directory")
			return func(e *env, operands []string) error {
				if *run != "" {
					return explainRun(e, l, *run, operands, *html || isPage(*output), *output)
				}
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
	return deliver(e, output, parts, text.Bytes())
}

func explainRun(e *env, l *loader, name string, operands []string, page bool, output string) error {
	if len(operands) != 1 || l.static != nil {
		return usageError{"explain", "usage: residua explain -run FILE [-o PAGE] DIR"}
	}
	r, err := explain.ReadRun(name, operands[0])
	if err != nil {
		return err
	}
	if err := l.checkOutput(e, output, append(r.Paths, name)...); err != nil {
		return err
	}
	if !page {
		text := r.Text()
		return deliver(e, output, map[string]string{"run": text}, []byte(text))
	}
	var text bytes.Buffer
	if err := r.HTML(&text); err != nil {
		return err
	}
	return deliver(e, output, map[string]string{"html": text.String()}, text.Bytes())
}

// deliver writes text to the output file, or if there is none prints it, or its parts as JSON.
func deliver(e *env, output string, parts map[string]string, text []byte) error {
	if output == "" {
		return e.print(parts, string(text))
	}
	if err := atomicfile.Write(output, text); err != nil {
		return err
	}
	return e.print(map[string]string{"wrote": output}, "")
}
