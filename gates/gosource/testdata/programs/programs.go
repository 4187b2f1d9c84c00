// Package programs is compiled twice: with go build, by importing it, and with gosrc.
package programs

import (
	"errors"
	"math"
)

// Case has the programs to call with random arguments as its methods.
type Case struct{}

// crowd is recursive, so that it stays a call, and keeps many floats of its own.
func crowd(x float64, depth int) float64 {
	a, b, c, d, e, f, g, h := x+1, x*2, x-3, x/4, x*x, x+6, x*7, x-8
	i, j, k, l, m, n, o, p := a*b, b*c, c*d, d*e, e*f, f*g, g*h, h*a
	if depth > 0 {
		x = crowd(x/2, depth-1) - crowd(x/3, depth-1)
	}
	return a + b - c + d - e + f - g + h - i + j - k + l - m + n - o + p + x
}

func acrossCalls(x float64, depth int) [20]float64 {
	a, b, c, d, e, f, g, h, i, j := x+1, x+2, x+3, x+4, x+5, x+6, x+7, x+8, x+9, x+10
	k, l, m, n, o, p, q, r, s, t := x*11, x*12, x*13, x*14, x*15, x*16, x*17, x*18, x*19, x*20
	y := crowd(x, depth) + math.Sin(x)
	return [20]float64{a + y, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t}
}

func (Case) FloatsAcrossCalls(x float64, depth uint8) [20]float64 {
	return acrossCalls(x, int(depth&3))
}

func (Case) ConstantFloatsAcrossCalls() [20]float64 { return acrossCalls(1.5, 2) }

func (Case) Conversions(x float64, y float32, n uint64) (int8, uint16, int32, uint32, int64, uint64, uint64, float32, float64) {
	return int8(x), uint16(x), int32(y), uint32(x), int64(x), uint64(x), uint64(y), float32(n), float64(n)
}

type Event struct {
	Tags   []string
	Scores [][]float64
	Weight [40]int16
	Flag   bool
	index  map[string]int
}

var ErrEmpty = errors.New("no tags")

func (Case) Nested(e *Event, byValue [40]int16, tag string) (string, []float64, [40]int16, error) {
	if len(e.Tags) == 0 {
		return "none", nil, byValue, ErrEmpty
	}
	e.Weight, byValue = byValue, e.Weight
	for i, t := range e.Tags {
		if t > tag {
			e.Flag = !e.Flag
			e.Scores[i][0]++
			return t[1:], e.Scores[i][:1], byValue, nil
		}
	}
	return tag, nil, [40]int16{}, nil
}

//residua:host
func visit(i int) int { return i }

func SumVisits(n int) (sum int) {
	for i := 1; i <= n; i++ {
		sum += visit(i)
	}
	return sum
}

func SumHundredVisits() int { return SumVisits(100) }

func Churn(steps int) float64 {
	var cells [16]float64
	x := uint32(1)
	for range steps {
		x = x*1664525 + 1013904223
		cells[x>>28] += float64(x&1023) / 3
	}
	return cells[3] + crowd(cells[7], 2)
}
