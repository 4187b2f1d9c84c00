package directive

import (
	"go/ast"
	"go/token"
	"strings"
	"unicode"
)

// An attempt is a comment that is a directive, or was probably meant to be one.
type attempt struct {
	pos        token.Pos
	group      *ast.CommentGroup
	verb       string // as it should be spelt, if it is near a known one
	words      []string
	misspelt   bool
	mayBeProse bool // only its place can tell, as with "// Residua: key points"
}

func attempts(file *ast.File) (found []attempt) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			a, ok := exact(comment.Text)
			if !ok {
				a, ok = misspelt(comment.Text)
			}
			if ok {
				a.pos, a.group = comment.Pos(), group
				found = append(found, a)
			}
		}
	}
	return found
}

// exact reads a comment of the form //residua:verb words, which another comment may follow.
func exact(comment string) (attempt, bool) {
	text, ok := strings.CutPrefix(strings.TrimLeft(comment[2:], " \t"), "residua:")
	if !ok || comment[1] != '/' || strings.IndexFunc(text, unicode.IsLetter) != 0 {
		return attempt{}, false
	}
	words := arguments(text)
	return attempt{verb: words[0], words: words[1:]}, true
}

func arguments(text string) []string {
	text, _, _ = strings.Cut(text, "//")
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

// misspelt recognizes a near miss: "//residua: host", "//Residua:host", "//resdua:host" or "/*residua:host*/".
// Prose begins with a space, and either has no punctuation after its first word or goes on after the second.
func misspelt(comment string) (attempt, bool) {
	body := strings.TrimSuffix(comment[2:], "*/")
	text := strings.TrimLeftFunc(body, isPunctuation)
	spaced := strings.TrimLeftFunc(body, unicode.IsSpace) != body
	if indent := len(body) - len(text); spaced && strings.Contains(body[:indent], "//") {
		return attempt{}, false // It quotes a directive.
	}
	tool, rest := cutWord(strings.TrimPrefix(text, "go:"))
	tool = strings.ToLower(tool)
	if glued, ok := strings.CutPrefix(tool, "residua"); ok && len(glued) > 2 {
		tool, rest = "residua", glued+rest
	}
	if !near(tool, "residua", 2) {
		return attempt{}, false
	}
	after := strings.TrimLeftFunc(rest, isPunctuation)
	punctuated := strings.TrimSpace(rest[:len(rest)-len(after)]) != ""
	word, rest := cutWord(after)
	for _, verb := range []string{verbKey, verbHost, verbConst} {
		alone := len(arguments(rest)) == 0
		if near(strings.ToLower(word), verb, 1) && (!spaced || (punctuated || tool == "residua") && (alone || verb == verbKey)) {
			return attempt{verb: verb, misspelt: true, mayBeProse: spaced}, true
		}
	}
	return attempt{verb: word}, !spaced && tool == "residua" && punctuated
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) }

// cutWord splits text after its leading letters.
func cutWord(text string) (word, rest string) {
	rest = strings.TrimLeftFunc(text, unicode.IsLetter)
	return text[:len(text)-len(rest)], rest
}

// near reports whether at most n insertions, deletions, replacements and swaps of letters turn a into b.
func near(a, b string, n int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || n == 0 {
		return len(a)+len(b) <= n
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return near(a[1:], b, n-1) || near(a, b[1:], n-1) || near(a[1:], b[1:], n-1) || swapped && near(a[2:], b[2:], n-1)
}
