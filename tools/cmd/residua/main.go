// Residua compiles a function in Go or Core source to validated x86-64 code, and
// runs, inspects, times or attests it. Run `residua help` for its commands.
package main

import (
	"os"

	"github.com/residua/residua/tools/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
