package envelope_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/support/envelope"
)

func Example() {
	e := capsule.Envelope{ArgWords: 2, Polls: true}
	fmt.Printf("% x\n", envelope.Append(nil, e, capsule.EntryTerminal))
	fmt.Printf("% x\n", envelope.Append(nil, e, capsule.ReturnTerminal))
	// Output:
	// 49 89 d7 4d 8b 77 10
	// 31 c0 c3
}

// TestMatchesTheManual builds each terminal from the lines of the page that specifies it.
func TestMatchesTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/machine-code.md")
	if err != nil {
		t.Skip("the manual is not beside this module")
	}
	section := strings.Split(strings.Split(string(page), "## Envelope")[1], "\n## ")[0]
	parts := regexp.MustCompile(`(?m)^    \w.*:\r?$`).Split(section, -1)[1:]
	line := regexp.MustCompile(`(?m)^ +([A-Z]\w+)? +((?:[0-9a-f]{2}[ |])+)`)
	for flags := range 1 << 5 {
		has := map[string]bool{"": true}
		for i, name := range []string{"Saves", "Floats", "Polls", "Traps", "Wide"} {
			has[name] = flags>>i&1 != 0
		}
		e := capsule.Envelope{Saves: has["Saves"], Floats: has["Floats"], Polls: has["Polls"], Traps: has["Traps"], Wide: has["Wide"]}
		for kind, text := range map[capsule.Kind]string{
			capsule.EntryTerminal: parts[0], capsule.ReturnTerminal: parts[1] + parts[3], capsule.TrapTerminal: parts[2] + parts[3],
		} {
			want := ""
			for _, m := range line.FindAllStringSubmatch(text, -1) {
				if first, _, _ := strings.Cut(m[2], "|"); has[m[1]] && (e.Traps || kind != capsule.TrapTerminal) {
					want += strings.ReplaceAll(first, " ", "")
				}
			}
			if got := envelope.Append(nil, e, kind); hex.EncodeToString(got) != want || len(got) > envelope.MaxSize {
				t.Errorf("the %v of %+v is %x, not %s", kind, e, got, want)
			}
		}
	}
}
