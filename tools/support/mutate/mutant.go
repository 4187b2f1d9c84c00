package mutate

// This file numbers the mutants of an artifact. The numbering depends on nothing
// but the artifact, so a child that compiles the same program finds the same mutant.

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64image/compose"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target/capsule"
)

// A change alters one thing in place. It says what, and returns what puts it back.
type change func() (what string, undo func())

// A family is the changes of one kind to one thing.
type family struct {
	count  int
	change func(i int) (what string, undo func())
	// image is what the changes alter, if they are made after composition.
	image *capsule.Image
	// reseal recomputes the hashes over what changed. It is nil if that is the outermost seal.
	reseal func()
	// ofHash is whether the changes are to a hash, so that only a hash can tell.
	ofHash bool
}

// mutants owns an artifact, which it changes for one mutant at a time.
type mutants struct {
	pipeline.Artifact
	families []family
}

func newMutants(a pipeline.Artifact) (*mutants, error) {
	closed, err := compose.Closed(a.Set)
	if err != nil {
		return nil, err
	}
	m := &mutants{Artifact: a}
	m.addImage("closed image", closed)
	m.addImage("executable image", a.Image)
	set := a.Set
	for _, f := range []family{
		flips("body capsule", &set.Body.Code),
		flips("transition capsule", &set.Transitions.Code),
		fields("body fragments", &set.Body.Fragments),
		fields("body fixups", &set.Body.Fixups),
		fields("transition fragments", &set.Transitions.Fragments),
		fields("transition fixups", &set.Transitions.Fixups),
		fields("envelope", &set.Envelope),
		fields("certificate", &set.Certificate),
	} {
		f.reseal = set.Reseal
		m.families = append(m.families, f)
	}
	return m, nil
}

func (m *mutants) addImage(name string, image *capsule.Image) {
	add := func(reseal func(), ofHash bool, families ...family) {
		for _, f := range families {
			f.image, f.reseal, f.ofHash = image, reseal, ofHash
			m.families = append(m.families, f)
		}
	}
	add(image.Reseal, false,
		flips(name, &image.Code),
		lengths(name, &image.Code),
		fields(name+" ranges", &image.Ranges),
		fields(name+" relocations", &image.Relocations),
		fields(name+" fall-through edges", &image.FallsInto),
		fields(name+" entry", &image.Entry),
		fields(name+" totals", &image.Totals))
	add(func() { image.Seal, _ = image.Digest() }, true,
		fields(name+" body seal", &image.Body),
		fields(name+" transition seal", &image.Transitions),
		fields(name+" code hash", &image.CodeHash))
	add(nil, true, fields(name+" seal", &image.Seal))
}

func (m *mutants) count() (n int) {
	for _, f := range m.families {
		n += f.count
	}
	return n
}

// sample returns the ordinals of at most n mutants of each family, or of them all if n is not positive.
func (m *mutants) sample(n int) (ordinals []int) {
	first := 0
	for _, f := range m.families {
		stride := 1
		if n > 0 {
			stride = (f.count+n-1)/n | 1 // odd, so that it meets every bit of a byte
		}
		for i := 0; i < f.count; i += stride {
			ordinals = append(ordinals, first+i)
		}
		first += f.count
	}
	return ordinals
}

// A mutant is the artifact with one change made and everything resealed.
type mutant struct {
	pipeline.Artifact
	*family
	what string
	undo func()
}

// make returns the mutant that has an ordinal below count. It is good until its undo is called.
func (m *mutants) make(ordinal int) mutant {
	f := &m.families[0]
	for i := 1; ordinal >= f.count; i++ {
		ordinal, f = ordinal-f.count, &m.families[i]
	}
	body, transitions, image := m.Set.Body.Seal, m.Set.Transitions.Seal, capsule.Image{}
	if f.image != nil {
		image = *f.image
	}
	what, undo := f.change(ordinal)
	if f.reseal != nil {
		f.reseal()
	}
	return mutant{pipeline.Artifact{Final: m.Final, Set: m.Set, Image: f.image}, f, what, func() {
		undo()
		m.Set.Body.Seal, m.Set.Transitions.Seal = body, transitions
		if f.image != nil {
			*f.image = image
		}
	}}
}

// link composes the image of a mutant that was made in the capsules.
func (m *mutant) link() (err error) {
	if m.Image == nil {
		m.Image, err = compose.Executable(m.Set)
	}
	return err
}

// verify returns the reason why the mutant would never run, if there is one.
func (m *mutant) verify() error {
	err := m.link()
	switch {
	case err != nil:
	case m.Image.Closed:
		_, err = x64image.VerifyClosed(m.Final, m.Set, m.Image)
	default:
		_, err = x64image.Verify(m.Final, m.Set, m.Image)
	}
	return err
}

// fault says what is wrong with the checkers' verdict on the mutant, as far as that shows without running it.
func (m *mutant) fault(refusal error) string {
	switch {
	case errors.Is(refusal, reject.Seal) && !m.ofHash:
		return "only a hash rejects it: " + refusal.Error()
	case refusal == nil && m.image != nil:
		return "the changed image is accepted"
	}
	return ""
}

// flips inverts each bit of some code.
func flips(name string, code *[]byte) family {
	return family{count: 8 * len(*code), change: func(i int) (string, func()) {
		flip := func() { (*code)[i/8] ^= 1 << (i % 8) }
		flip()
		return fmt.Sprintf("%s: bit %d of byte %#x", name, i%8, i/8), flip
	}}
}

// lengths cuts some code to each shorter length, and then adds a byte to it.
func lengths(name string, code *[]byte) family {
	whole := *code
	return family{count: len(whole) + 1, change: func(i int) (string, func()) {
		*code = whole[:i]
		if i == len(whole) {
			*code = append(slices.Clip(whole), 0xcc)
		}
		return fmt.Sprintf("%s: %d bytes for %d", name, len(*code), len(whole)), func() { *code = whole }
	}}
}

// numberBits are the bits of a number that are flipped: enough to reach every register, kind and sign.
var numberBits = [...]int{0, 1, 2, 3, 4, 6, -1}

// fields alters each field of what a pointer points to, however deep.
func fields(name string, pointer any) family {
	changes := appendChanges(nil, name, reflect.ValueOf(pointer).Elem())
	return family{count: len(changes), change: func(i int) (string, func()) { return changes[i]() }}
}

func appendChanges(changes []change, path string, v reflect.Value) []change {
	add := func(how string, altered func() reflect.Value) {
		changes = append(changes, func() (string, func()) {
			was := reflect.New(v.Type()).Elem()
			was.Set(v)
			v.Set(altered().Convert(v.Type()))
			return path + ": " + how, func() { v.Set(was) }
		})
	}
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			changes = appendChanges(changes, path+"."+field.Name, value)
		}
	case reflect.Array: // a hash, of which one byte is as good as another
		changes = appendChanges(changes, path, v.Index(0))
	case reflect.Slice:
		for i := range v.Len() {
			changes = appendChanges(changes, fmt.Sprintf("%s[%d]", path, i), v.Index(i))
			add(fmt.Sprint("dropped ", i), func() reflect.Value { return reflect.AppendSlice(v.Slice3(0, i, i), v.Slice(i+1, v.Len())) })
			add(fmt.Sprint("doubled ", i), func() reflect.Value { return reflect.AppendSlice(v.Slice3(0, i+1, i+1), v.Slice(i, v.Len())) })
		}
	case reflect.Bool:
		add("inverted", func() reflect.Value { return reflect.ValueOf(!v.Bool()) })
	default:
		for _, bit := range numberBits {
			bit &= v.Type().Bits() - 1
			add(fmt.Sprint("bit ", bit), func() reflect.Value {
				return reflect.ValueOf(v.Convert(reflect.TypeFor[uint64]()).Uint() ^ 1<<bit)
			})
		}
	}
	return changes
}
