// Regexp2 finds every match of a pattern in one line of a log after another. The limit is on the backtracking stack.
package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/residua/residua/gates/vms/internal/driver"
)

func main() {
	lines := makeLines()
	driver.Main(func(source string) (driver.Program, error) { return compile(source, lines) })
}

func compile(source string, lines []string) (driver.Program, error) {
	runs, pattern, err := driver.CutRuns(source)
	if err != nil {
		return nil, err
	}
	// The limit and the timeout belong to the compiled pattern, so the first run compiles it for all.
	var once sync.Once
	var re *regexp2.Regexp
	return func(ctx context.Context, limit int, out io.Writer) error {
		once.Do(func() { re, err = compileWithin(ctx, pattern, limit) })
		if err != nil {
			return err
		}
		return search(re, lines, runs, out)
	}, nil
}

func compileWithin(ctx context.Context, pattern string, limit int) (*regexp2.Regexp, error) {
	var options []regexp2.CompileOption
	if limit > 0 {
		options = append(options, regexp2.OptionMaxBacktrackingStackSize(limit))
	}
	re, err := regexp2.Compile(pattern, options...)
	if deadline, ok := ctx.Deadline(); ok && err == nil {
		// The error of a timeout quotes it, so it must be the same in every process.
		re.MatchTimeout = time.Until(deadline).Truncate(time.Second) + time.Second
	}
	return re, err
}

func search(re *regexp2.Regexp, lines []string, runs int, out io.Writer) error {
	var digest driver.Digest
	var matches int
	defer func() { fmt.Fprintf(out, "digest %x, %d matches\n", digest, matches) }()
	for i := range runs {
		match, err := re.FindStringMatch(lines[i%len(lines)])
		for ; match != nil; match, err = re.FindNextMatch(match) {
			matches++
			for n := range match.GroupCount() {
				group := match.GroupByNumber(n)
				digest.Add(group.RuneIndex<<16 + group.RuneLength)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func makeLines() []string {
	r := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		words := [...]string{"the", "the", "cache", "Request", "failed", "user", "retrying", "café", "level", "order", "abab", "Timeout"}
		return words[r.IntN(len(words))]
	}
	lines := make([]string, 61)
	for i := range lines {
		lines[i] = fmt.Sprintf(`192.0.2.%d [2026-%02d-%02dT%02d:%02d:07Z] "%s /%s/%s?id=%d" %d %d.%02d %s.%s@example.com <b>%s %s</b> %s %s %s`,
			r.IntN(256), 1+r.IntN(12), 1+r.IntN(28), r.IntN(24), r.IntN(60), []string{"GET", "POST", "DELETE"}[r.IntN(3)], word(), word(), r.IntN(1e6),
			[]int{200, 200, 404, 503}[r.IntN(4)], r.IntN(3000), r.IntN(100), word(), word(), word(), word(), word(), word(), word())
	}
	return lines
}
