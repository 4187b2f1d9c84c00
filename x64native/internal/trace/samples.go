package trace

// numSamples is how many of its latest runs an access remembers.
const numSamples = 16

// Samples holds where a load or store has lately been, from which a compiler can guess how two accesses are related.
type Samples struct {
	ring  [numSamples]sample
	count int
	// View is the sequence that the latest was an element of.
	View Extent
}

// An Extent has the low bits of the addresses at which a sequence starts and its capacity ends.
type Extent struct{ Start, End uint32 }

// A sample has only the low bits of each, since it serves guesses, and a profile holds many.
type sample struct{ time, address uint32 }

func (s *Samples) add(time uint64, address uintptr, view Extent) {
	s.ring[s.count%numSamples], s.View = sample{uint32(time), uint32(address)}, view
	s.count++
}

func (s *Samples) all() []sample { return s.ring[:min(s.count, numSamples)] }

// Distances returns, for each run of the access, how many bytes it lay past the last run of an earlier one.
func (s *Samples) Distances(earlier *Samples) (distances []int64) {
	for _, run := range s.all() {
		var last sample
		for _, other := range earlier.all() {
			if last.time < other.time && other.time < run.time {
				last = other
			}
		}
		if last.time != 0 {
			distances = append(distances, int64(int32(run.address-last.address)))
		}
	}
	return distances
}

// Meets reports whether two accesses have ever had one address, at whatever times.
func (s *Samples) Meets(other *Samples) bool {
	for _, a := range s.all() {
		for _, b := range other.all() {
			if a.address == b.address {
				return true
			}
		}
	}
	return false
}
