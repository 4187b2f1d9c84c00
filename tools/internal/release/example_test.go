package release_test

import (
	"fmt"

	"github.com/residua/residua/tools/internal/release"
)

func ExampleFileURL() {
	fmt.Println("GOPROXY=" + release.FileURL("/srv/go modules"))
	// Output: GOPROXY=file:///srv/go%20modules
}
