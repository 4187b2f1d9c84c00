package p

import (
	"fmt"
	"time"
	"unsafe"
)

type inner struct{ Seconds [3]int }

func (inner) Hours() float64   { return 7 }
func (inner) private() float64 { return 8 }

type (
	mid   struct{ inner }
	outer struct {
		time.Duration // ERROR time.Duration
		mid
	}
	pointing struct {
		*time.Timer // ERROR time.Timer
		*mid
	}
	span    time.Duration // ERROR time.Duration
	defined struct {
		span
		mid
	}
	arrays struct {
		time.Month // ERROR time.Month
		mid
	}
	level struct {
		time.Duration
		inner
	}
	stamped struct {
		t time.Time
		n int
	}
	failure interface {
		error
		fmt.Stringer // ERROR fmt.Stringer
	}
)

func method(o outer) float64    { return o.Hours() }
func value(p *pointing) float64 { f := p.Hours; return f() }
func expression() float64       { return defined.Hours(defined{}) }
func length(a arrays) int       { return len(a.Seconds) }
func interfaces(f failure) bool { return f == nil }
func unknownKey() int           { _ = struct{ t time.Time }{b: 1}; return 0 } // ERROR unknown field b
func size() uintptr             { return unsafe.Sizeof(stamped{}) }           // ERROR unsafe.Sizeof
func alignment() uintptr        { return unsafe.Alignof(stamped{}) }          // ERROR unsafe.Alignof
func offset(s *stamped) uintptr { return unsafe.Offsetof(s.n) }               // ERROR unsafe.Offsetof
func generic(o outer) float64   { return hours(o) }

func hours[T interface{ Hours() float64 }](x T) float64 {
	return x.Hours() // ERROR the method Hours of outer
}

// No unseen type can change what these mean.
func certain(o outer, l level) float64 {
	if false {
		return o.Minutes()
	}
	return o.private() + o.mid.Hours() + float64(l.Seconds[0]+stamped{n: 1}.n) + float64(unsafe.Sizeof(o.mid))
}
