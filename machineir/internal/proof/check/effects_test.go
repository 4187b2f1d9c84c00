package check

import (
	"context"
	"errors"
	"testing"

	mir "github.com/residua/residua/machineir"
)

// TestRootsAndTheLogHoldNoViews has a function that only sets a root, and one that makes a logged store.
func TestRootsAndTheLogHoldNoViews(t *testing.T) {
	p, err := mir.Parse([]byte(`managed 0
func "entry"
b0:
	return
func "roots"
b0(v1: ptr):
	v2: ptr = ctxload #-48
	store v2, v1
	return
func "stores"
b0(v1: ptr):
	v2: i64 = const #64
	poll v2
	v3: ptr = ctxload #-40
	v4: ptr = load.view v1
	store v3, v4
	store v3, v1 #8
	store.view v1, v1
	v5: i64 = const #16
	v6: ptr = ptradd v3, v5
	ctxstore v6 #-40
	return
`))
	if err == nil {
		err = p.Check()
	}
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel() // Only the entry is walked, as the stub knows nothing of pointers.
	var c Checker
	if _, err := c.Program(ctx, p, true, new(stub)); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if roots, stores := c.funcs[1].writesViews, c.funcs[2].writesViews; roots || !stores {
		t.Errorf("whether they write views: got %v and %v, want false and true", roots, stores)
	}
}
