package capsule_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64target/capsule"
)

func ExampleFrame_Map() {
	frame := capsule.Frame{
		MapAt: []int32{0, 0, 3},
		Maps:  []capsule.Holding{{Value: 1, Place: capsule.General + 7}, {Value: 2, Place: capsule.Vector + 1}, {Value: 5, Place: capsule.Stack + 8}},
	}
	fmt.Println(frame.Map(1))
	// Output: [{1 rdi} {2 xmm1} {5 [rsp+8]}]
}

// eachChange gives every list under v one element, and then calls check with each field changed in turn.
func eachChange(v reflect.Value, path string, check func(path string, change, undo func())) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			eachChange(v.Field(i), path+"."+v.Type().Field(i).Name, check)
		}
	case reflect.Slice:
		check(path, func() { v.Set(reflect.MakeSlice(v.Type(), 1, 1)) }, func() {})
		fallthrough
	case reflect.Array:
		eachChange(v.Index(0), path, check)
	case reflect.Bool:
		check(path, func() { v.SetBool(true) }, v.SetZero)
	default:
		check(path, func() { v.Set(reflect.ValueOf(1).Convert(v.Type())) }, v.SetZero)
	}
}

func testCoverage(t *testing.T, record any, hash func(path string) seal.Hash) {
	eachChange(reflect.ValueOf(record).Elem(), "", func(path string, change, undo func()) {
		before := hash(path)
		change()
		if hash(path) == before {
			t.Errorf("no hash covers %s", path)
		}
		undo()
	})
}

func TestSealsCoverEveryFieldOfASet(t *testing.T) {
	var set capsule.Set
	testCoverage(t, &set, func(path string) seal.Hash {
		switch {
		case path == ".Body.Seal":
			return set.Body.Seal
		case strings.HasPrefix(path, ".Certificate"):
			return set.PlanHash()
		case strings.HasPrefix(path, ".Transitions") && path != ".Transitions.Seal":
			return set.TransitionsSeal()
		}
		return set.BodySeal()
	})
}

func TestSealCoversEveryFieldOfAnImage(t *testing.T) {
	var image capsule.Image
	testCoverage(t, &image, func(path string) seal.Hash {
		switch resealed := image; path {
		case ".Seal":
			return image.Seal
		case ".Code":
			resealed.Reseal()
			return resealed.Seal
		}
		sum, _ := image.Digest()
		return sum
	})
}
