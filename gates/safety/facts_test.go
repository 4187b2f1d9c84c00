package safety

import (
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
)

// TestOldFactsStayInSight puts many weaker facts about a slice between the check of an index and the store that needs it.
func TestOldFactsStayInSight(t *testing.T) {
	t.Parallel()
	var between strings.Builder
	for i := range 600 {
		fmt.Fprintf(&between, "s += a[%d] + len(a[:at[%[1]d]])\n", i)
	}
	p := must(gosrc.Compile("f.go", []byte("package p\nfunc F(v *struct{ a []int }, at *[600]int) (s int) {\na := v.a\nlast := &a[999]\n"+between.String()+"*last = s\nreturn }"), "F"))
	if err := proveForms(t, "F", p, 0); err != nil {
		t.Error(err)
	}
}
