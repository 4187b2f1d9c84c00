package corevm0

import (
	"math"

	"github.com/residua/residua/core/seal"
)

// A Workload names the program that a case runs.
type Workload uint8

// The workloads.
const (
	WorkloadBranchMix Workload = iota
	WorkloadBounds
)

// Program returns the workload's program.
func (w Workload) Program() *Program {
	if w == WorkloadBounds {
		return Bounds()
	}
	return BranchMix()
}

// A Class tells how a case was chosen.
type Class uint8

// The classes.
const (
	ClassEdge       Class = iota // extreme floats and repetition counts
	ClassExhaustive              // all pairs of five short arrays and four counts
	ClassGenerated               // pseudo-random
	ClassBounds                  // around the length that the Bounds workload needs
)

// A Case is one input of the conformance vector.
type Case struct {
	Workload Workload
	Class    Class
	Ordinal  uint32
	Array    []float64
	Reps     int64
}

const caseSeed = 0x8a5cd789635d2dff

// Cases returns the 51 cases in the order of their ordinals.
func Cases() []Case {
	var cases []Case
	add := func(class Class, reps int64, array ...float64) {
		workload := WorkloadBranchMix
		if class == ClassBounds {
			workload = WorkloadBounds
		}
		cases = append(cases, Case{workload, class, uint32(len(cases)), append([]float64{}, array...), reps})
	}
	const leastNormal, least = 0x1p-1022, math.SmallestNonzeroFloat64
	bits, inf, minusZero := math.Float64frombits, math.Inf(1), math.Copysign(0, -1)
	ramp := make([]float64, 31)
	for i := range ramp {
		ramp[i] = float64(i)/4 - 2
	}

	add(ClassEdge, 0)
	add(ClassEdge, 7)
	add(ClassEdge, 0, 1)
	add(ClassEdge, -3, 1)
	add(ClassEdge, 1, 1)
	add(ClassEdge, 2, 1, -2, 3.5, math.MaxFloat64, -math.MaxFloat64)
	add(ClassEdge, 2, 0, minusZero, leastNormal, -leastNormal, least, -least)
	add(ClassEdge, 2, inf, 1, -inf)
	add(ClassEdge, 1, bits(0x7ff8000000000001), bits(0xfff8000000000002), 1)
	add(ClassEdge, 1, ramp...)

	for _, array := range [][]float64{{}, {-1}, {minusZero}, {0}, {1}} {
		for reps := int64(-1); reps <= 2; reps++ {
			add(ClassExhaustive, reps, array...)
		}
	}

	random := lcg(caseSeed)
	for range 16 {
		s := random.next()
		array := make([]float64, s%4)
		for i := range array {
			array[i] = float64(random.next()>>11%20001) / 64
		}
		add(ClassGenerated, int64(s>>8%4)-1, array...)
	}

	for _, array := range [][]float64{{}, {3.25}, {3.25, minusZero}, {3.25, bits(0x7ff8000000000000)}, {inf, -inf}} {
		add(ClassBounds, 0, array...)
	}
	return cases
}

func (c Case) encode(e *seal.Encoder) {
	e.U8(uint8(c.Workload))
	e.U8(uint8(c.Class))
	e.U32(c.Ordinal)
	e.Count(len(c.Array))
	for _, f := range c.Array {
		e.U64(math.Float64bits(f))
	}
	e.U64(uint64(c.Reps))
}

// InputHash returns the identity of the case.
func (c Case) InputHash() seal.Hash {
	e := seal.New("NAUX:corevm0:r1-s5:gate-a:input:v1")
	c.encode(e)
	return e.Sum()
}

// Manifest returns the identity of a list of cases, normally [Cases].
func Manifest(cases []Case) seal.Hash {
	e := seal.New("NAUX:corevm0:r1-s5:gate-a:corpus:v1")
	e.Version(Version())
	e.Version(Version())
	e.U64(caseSeed)
	perClass := map[Class]int{}
	elements := 0
	for _, c := range cases {
		perClass[c.Class]++
		elements += len(c.Array)
	}
	for class := range ClassBounds + 1 {
		e.Count(perClass[class])
	}
	e.Count(len(cases))
	e.U64(uint64(elements))
	e.Count(len(cases))
	for _, c := range cases {
		c.encode(e)
		e.Hash(c.InputHash())
	}
	return e.Sum()
}
