package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// progress keeps one line on a terminal up to date, once work has taken long enough to need it.
type progress struct {
	terminal io.Writer // nil if there is none
	next     time.Time
	shown    bool
}

func newProgress(f *os.File) progress {
	if info, err := f.Stat(); err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return progress{}
	}
	return progress{terminal: f, next: time.Now().Add(300 * time.Millisecond)}
}

func (p *progress) show(what string, done, all int) {
	if now := time.Now(); p.terminal != nil && now.After(p.next) {
		fmt.Fprintf(p.terminal, "\r\x1b[K%s: %d of %d", what, done, all)
		p.next, p.shown = now.Add(100*time.Millisecond), true
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.terminal, "\r\x1b[K")
		p.shown = false
	}
}
