package generated

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/residua/residua/x64native/internal/tier"
)

// environment is what the variable RESIDUA chooses.
type environment struct {
	tier.Settings
	off bool
}

// settings reads the variable once.
var settings = sync.OnceValue(func() (e environment) {
	for word := range strings.SplitSeq(os.Getenv("RESIDUA"), ",") {
		word = strings.TrimSpace(word)
		switch word {
		case "":
		case "off":
			e.off = true
		case "eager":
			e.Eager = true
		case "check":
			e.Check = true
		case "fail":
			e.Fail = true
		case "report":
			e.Log = os.Stderr
		default:
			fmt.Fprintf(os.Stderr, "residua: RESIDUA has the unknown setting %q: there are off, eager, check and report\n", word)
		}
	}
	return e
})
