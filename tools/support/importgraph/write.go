package importgraph

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A Format is a way to print a graph.
type Format string

// The formats. Text and Mermaid show what a user's build contains; JSON adds
// the standard library and the tests.
const (
	Text    Format = "text"
	Mermaid Format = "mermaid"
	JSON    Format = "json"
)

// Write prints a graph's Modules or Packages.
func Write(w io.Writer, nodes []Node, format Format) error {
	var out strings.Builder
	switch format {
	case Text:
		writeText(&out, nodes)
	case Mermaid:
		writeMermaid(&out, nodes)
	case JSON:
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(nodes)
	default:
		return fmt.Errorf("unknown format %q: want %s, %s or %s", format, Text, Mermaid, JSON)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// label is the node's name with its marks.
func (n Node) label() string {
	var marks []string
	for _, use := range n.Code.Uses {
		marks = append(marks, string(use.Kind))
	}
	marks = union(marks, nil)
	if n.Trusted {
		marks = slices.Insert(marks, 0, "trusted")
	}
	if len(marks) == 0 {
		return n.Name
	}
	return fmt.Sprintf("%s [%s]", n.Name, strings.Join(marks, ", "))
}

func (n Node) edges() []string { return slices.Concat(n.Code.Local, n.Code.ThirdParty) }

func writeText(out *strings.Builder, nodes []Node) {
	for _, n := range nodes {
		fmt.Fprintln(out, n.label())
		for _, imported := range n.edges() {
			fmt.Fprintf(out, "  -> %s\n", imported)
		}
		for _, use := range n.Code.Uses {
			fmt.Fprintf(out, "  %s:%d: %s: %s\n", use.File, use.Line, use.Kind, use.What)
		}
	}
}

func writeMermaid(out *strings.Builder, nodes []Node) {
	out.WriteString("flowchart BT\n  classDef trusted stroke-width:4px\n  classDef outside stroke-dasharray:4\n")
	escape := strings.NewReplacer(`#`, "#35;", `"`, "#34;", `<`, "#60;", `&`, "#38;", "`", "#96;", "\n", " ")
	ids := map[string]int{}
	declare := func(name, label, class string) {
		ids[name] = len(ids)
		fmt.Fprintf(out, "  n%d[\"%s\"]%s\n", ids[name], escape.Replace(label), class)
	}
	for _, n := range nodes {
		class := ""
		if n.Trusted {
			class = ":::trusted"
		}
		declare(n.Name, n.label(), class)
	}
	for _, n := range nodes {
		for _, imported := range n.edges() {
			if _, known := ids[imported]; !known {
				declare(imported, imported, ":::outside")
			}
			fmt.Fprintf(out, "  n%d --> n%d\n", ids[n.Name], ids[imported])
		}
	}
}
