package x64image_test

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64image/compose"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// parts appends every number, truth value, list and pointer that v leads to by exported fields.
func parts(all []reflect.Value, v reflect.Value) []reflect.Value {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				all = parts(all, v.Field(i))
			}
		}
	case reflect.Slice:
		all = append(all, v)
		for i := range v.Len() {
			all = parts(all, v.Index(i))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			all = parts(append(all, v), v.Elem())
		}
	case reflect.Array, reflect.String: // seals and names
	default:
		all = append(all, v)
	}
	return all
}

// damage changes one part: a number by a little, to a byte or to an extreme, and a list by its length.
func damage(part reflect.Value, how, n byte) {
	number := func(old int64) int64 {
		return [...]int64{old + int64(int8(n)>>5), int64(n), int64(n & 15), old ^ 1<<(n%64), 1<<(n%64) - 1}[how%5]
	}
	switch {
	case part.CanInt():
		part.SetInt(number(part.Int()))
	case part.CanUint():
		part.SetUint(uint64(number(int64(part.Uint()))))
	case part.Kind() == reflect.Bool:
		part.SetBool(!part.Bool())
	case part.Kind() == reflect.Pointer:
		part.SetZero()
	case how%2 == 0:
		part.SetLen(int(n) % (part.Len() + 1))
	default:
		part.Set(reflect.Append(part, reflect.Zero(part.Type().Elem())))
	}
}

// verifyDamaged applies edits of four bytes each to a fixture's program, capsules and certificate.
// With the seals made good, Verify must accept or reject, and do nothing else.
func verifyDamaged(t *testing.T, text string, edits []byte) {
	p, set := build(text)
	images := []*capsule.Image{must(compose.Executable(set))}
	for ; len(edits) >= 4; edits = edits[4:] {
		all := parts(parts(nil, reflect.ValueOf(p).Elem()), reflect.ValueOf(set).Elem())
		damage(all[(int(edits[0])|int(edits[1])<<8)%len(all)], edits[2], edits[3])
	}
	set.Reseal()
	if image, err := compose.Executable(set); err == nil {
		images = append(images, image)
	}
	for _, image := range images {
		v, err := x64image.Verify(p, set, image)
		if _, rejected := errors.AsType[*reject.Error](err); rejected == v.Valid() {
			t.Errorf("got %v and %v", v, err)
		}
	}
}

func fixtures() (texts []string) {
	for _, name := range must(filepath.Glob("testdata/*.txt")) {
		text, _ := fixture(name)
		texts = append(texts, text)
	}
	return texts
}

func TestDamagedInputsNeverPanic(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, text := range fixtures() {
		for i := range 1500 {
			edits := make([]byte, 4*(1+i%3))
			random.Read(edits)
			verifyDamaged(t, text, edits)
		}
	}
}

func FuzzVerify(f *testing.F) {
	texts := fixtures()
	for i := range texts {
		f.Add(uint8(i), []byte{200, 0, 0, 0})
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		verifyDamaged(t, texts[int(which)%len(texts)], edits[:min(len(edits), 64)])
	})
}
