package abi

// A managed program cooperates with Go's collector, as docs/heap.md specifies.
// It has these further words, below the start of the context.
const (
	LogCursor = -40 - 8*iota // where the next logged pointer goes
	Roots                    // the address of RootWords roots; a safe point changes it
	Request                  // what the code wants of its next poll, which is a safe point unless this is 0
	Pending                  // not 0 once the runner wants a safe point
	RootTop                  // the first free word of the root stack; a safe point may move that
	RootLimit                // the code must reach a safe point before it calls with RootTop above this
	Fresh                    // the object that a refill gives
)

// The requests.
const (
	Pause  = 1 // nothing but a safe point
	Refill = 2 // and up, by the index of the batch: fill it, and take an object from it
)

const (
	// RootWords is the number of roots that need no log.
	RootWords = 32
	// RequestCost is a cost with which a poll always yields.
	RequestCost = 1 << 30
	// LogCost is what a poll must have been charged for each word that is logged after it.
	LogCost = 32
	// MaxLogRun is the most words that one poll pays for.
	MaxLogRun = 128
	// RunnerBytes is how much lies between the context and the words of the batches. What is not named above is the runner's.
	RunnerBytes = 12 << 10
)

// Batch returns the offset of the word of batch i.
func Batch(i int) int64 { return -RunnerBytes - 8 - 8*int64(i) }
