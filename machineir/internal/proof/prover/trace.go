package prover

import (
	"fmt"
	"os"
	"strings"
)

var tracing = os.Getenv("TR") != ""

func (p *Prover) tr(what string, f form) {
	if tracing {
		fmt.Printf("%s%s %s @%d %v\n", strings.Repeat(" ", p.depth+len(p.path)), what, strings.NewReplacer("9223372036854775807", "MAX", "9223372036854775808", "2^63").Replace(p.problem.Text(f)), p.at, p.given[0])
	}
}
