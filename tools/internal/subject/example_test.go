package subject_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/tools/internal/subject"
)

func ExampleLoad() {
	s, err := subject.Load(subject.Spec{
		Files: []subject.File{{Name: "p.go", Text: "package p\nfunc At(xs []int, i uint8) int { return xs[i] }"}},
		Entry: "At", Static: []subject.Static{{Name: "xs", Value: "[5, 6]"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Args([]string{"1"}))
	fmt.Println(s.Args([]string{"300"}))
	// Output:
	// [1] <nil>
	// [] argument i: 300 does not fit type uint8
}
