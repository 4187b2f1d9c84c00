package tier

import (
	"math"
	"time"
)

// A policy holds how much must happen before each step of tiering.
type policy struct {
	prepare, record int32 // samples of one guest function before the library is read, and before it is recorded
	again           int32 // further samples before it is recorded at another place
	quiet, longest  int   // iterations without a new path that end a recording, and those that end any
	maxBytes        int   // of the profiles and regions that are kept
	maxProfileBytes int   // of one that is compiled, which takes several times as much

	exits    int64 // failures of a guard before the recording goes on from it
	patience int32 // how often that doubles with each compilation
	// These are the times between two failures of a guard below which Go alone is the faster, and above which another compilation would not pay.
	costlyExits, harmlessExits time.Duration

	// A region is not made if it would delegate more of its iterations, or if a whole run has fewer. One that is a leaf needs fewer still.
	maxDelegatedPercent, minIterations, minLeafIterations int

	inBackground bool // whether a goroutine compiles
	declines     bool // whether a guest whose region does not pay is sent to the original function
	callsLeaves  bool // whether a region that is a leaf is entered as one
}

var (
	// A recording takes a millisecond or two, so it waits until the guest function has run for several. A path that it
	// misses costs another compilation, which takes ten times as long. An exit takes from one to several microseconds.
	// A delegated iteration loses about 20 ns, and so does entering. A compiled one gains from 2 ns, if all its
	// values must be stored, to 10 in a loop that keeps them unboxed.
	usual = policy{
		prepare: 256, record: 512, again: 48, quiet: 5000, longest: 40000, maxBytes: 256 << 20, maxProfileBytes: 12 << 20,
		exits: 8, costlyExits: 1500 * time.Nanosecond, harmlessExits: 200 * time.Microsecond,
		maxDelegatedPercent: 25, minIterations: 16, minLeafIterations: 4,
		inBackground: true, declines: true, callsLeaves: true,
	}
	eager = policy{
		again: 16, quiet: 4, longest: 250, maxBytes: 2 << 20, maxProfileBytes: 1 << 20,
		exits: 2, patience: 1, harmlessExits: math.MaxInt64,
		maxDelegatedPercent: 100, minIterations: math.MinInt32, minLeafIterations: math.MinInt32,
	}
)

// restart returns the samples from which a guest function counts up again after some recordings.
func (p *policy) restart(recordings int32) int32 { return p.record - p.again<<min(recordings, 16) }

func policyOf(s Settings) policy {
	p := usual
	if s.Eager {
		p = eager
	}
	if s.Check {
		p.harmlessExits = math.MaxInt64
	}
	return p
}
