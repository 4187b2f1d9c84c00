package generated

import (
	"fmt"
	"io"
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
	saves, file := false, ""
	for word := range strings.SplitSeq(os.Getenv("RESIDUA"), ",") {
		word = strings.TrimSpace(word)
		if name, ok := strings.CutPrefix(word, "save="); ok {
			saves, file = true, name
			continue
		}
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
			fmt.Fprintf(os.Stderr, "residua: RESIDUA has the unknown setting %q: there are off, eager, check, fail, report and save=FILE\n", word)
		}
	}
	if saves {
		startSaving(file)
	}
	if saves && e.Log == nil {
		e.Log = io.Discard // Regions count only if there is a log.
	}
	return e
})
