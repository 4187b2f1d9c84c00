//go:build amd64 || arm64

package attest_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/tools/internal/attest"
)

func ExampleFile_Verify() {
	f, err := attest.Read("testdata/v1-report.json")
	if err != nil {
		log.Fatal(err)
	}
	_, err = f.Verify()
	fmt.Println(f.Suite.Entry, len(f.Report.Receipts), err)
	// Output: Scale 2 <nil>
}
