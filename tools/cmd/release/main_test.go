package main

import (
	"strings"
	"testing"
)

func TestExitStatus(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range []struct {
		args   string
		status int
		output string
	}{
		{"", 2, "usage"},
		{"stage", 2, "usage"},
		{"all core", 2, "usage"},
		{"proxy", 2, "usage"},
		{"proxy -h", 0, "usage"},
		{"stale", 1, "no go.work"},
	} {
		var output strings.Builder
		status := run(t.Context(), strings.Fields(test.args), &output, &output)
		if status != test.status || !strings.Contains(output.String(), test.output) {
			t.Errorf("release %s: status %d, want %d and %q in:\n%s", test.args, status, test.status, test.output, &output)
		}
	}
}
