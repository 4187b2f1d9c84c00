package importgraph_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/tools/support/importgraph"
)

func ExampleLoad() {
	graph, err := importgraph.Load(".")
	if err != nil {
		log.Fatal(err)
	}
	first := graph.Modules[0]
	fmt.Println(first.Name, "imports", len(first.Code.Local), "other modules")
	// Output: core imports 0 other modules
}
