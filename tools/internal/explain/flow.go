package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/machineir"
)

// A control-flow graph is drawn in layers. Each block lies one layer below the
// lowest block that has a forward edge to it, in the first free column from that
// block's. An edge that spans layers keeps a column to itself in those between,
// so that it crosses no box; one that goes back runs up a track at the left.

const (
	maxDrawn              = 400 // blocks in a function
	boxWidth, boxHeight   = 150, 50
	cellWidth, cellHeight = 172, 78
	trackWidth            = 12
)

type drawing struct {
	Name          string
	Blocks        int
	Width, Height int // zero if the function is too large to draw
	Left          int // the room that back edges take
	Boxes         []box
	Edges         []edge
}

type box struct {
	X, Y          int
	Label, Detail string
	Source        string // the line, and the guest position, of most of its operations
	Class         string
	Main          []core.Position   // the places of one of those operations
	Places        [][]core.Position // of each operation
}

type edge struct {
	Path      string
	Back      bool
	Otherwise bool // whether a branch takes it when its condition fails
}

type cell struct{ layer, column int }

func draw(p *machineir.Program, f *machineir.Func) drawing {
	var g graph.Graph[machineir.BlockID]
	f.Flow(&g)
	d := drawing{Name: f.Name, Blocks: len(g.Order())}
	if d.Blocks > maxDrawn {
		return d
	}
	forward := func(from, to machineir.BlockID) bool { return g.Rank(from) < g.Rank(to) }
	cells, taken := make([]cell, len(f.Blocks)), map[cell]bool{}
	// take returns the first column, from a given one, that is free in layers first to last.
	take := func(column, first, last int) int {
		for layer := first; layer <= last; layer++ {
			if taken[cell{layer, column}] {
				column, layer = column+1, first-1
			}
		}
		for layer := first; layer <= last; layer++ {
			taken[cell{layer, column}] = true
		}
		d.Width, d.Height = max(d.Width, (column+1)*cellWidth), max(d.Height, (last+1)*cellHeight)
		return column
	}
	for _, b := range g.Order() {
		at := cell{column: len(f.Blocks)}
		for _, from := range g.Preds(b) {
			if forward(from, b) {
				at = cell{max(at.layer, cells[from].layer+1), min(at.column, cells[from].column)}
			}
		}
		cells[b] = cell{at.layer, take(at.column%len(f.Blocks), at.layer, at.layer)}
		d.Boxes = append(d.Boxes, newBox(p, f, &g, b, cells[b]))
	}
	for _, from := range g.Order() {
		for _, to := range g.Succs(from) {
			a, b := cells[from], cells[to]
			end := &f.Blocks[from].End
			e := edge{Back: !forward(from, to), Otherwise: end.Kind == machineir.Branch && end.Edges[0].To != to}
			if e.Back {
				d.Left += trackWidth
				e.Path = backPath(a, b, d.Left)
			} else if b.layer == a.layer+1 {
				e.Path = forwardPath(a, b, b.column)
			} else {
				e.Path = forwardPath(a, b, take(min(a.column, b.column), a.layer+1, b.layer-1))
			}
			d.Edges = append(d.Edges, e)
		}
	}
	d.Left += trackWidth
	d.Width += d.Left
	return d
}

func newBox(p *machineir.Program, f *machineir.Func, g *graph.Graph[machineir.BlockID], b machineir.BlockID, at cell) box {
	block := &f.Blocks[b]
	x := box{X: at.column * cellWidth, Y: at.layer * cellHeight, Label: fmt.Sprintf("b%d", b), Source: "no source line"}
	x.Detail = fmt.Sprint("operations: ", len(block.Code)+1)
	counts, most := map[string]int{}, 0
	add := func(pos core.Pos) {
		places := p.Positions.AppendChain(nil, pos)
		if len(places) == 0 || places[0].Line == 0 {
			return
		}
		source := strings.TrimSpace(fmt.Sprintf("line %d %s", places[0].Line, keys(places)))
		counts[source]++
		if counts[source] > most {
			x.Source, most, x.Main = source, counts[source], places
		}
		x.Places = append(x.Places, places)
	}
	for _, v := range block.Code {
		add(f.Instrs[v].Pos)
		if usesVectors(f, v) {
			x.Label = fmt.Sprintf("b%d, vector", b)
		}
	}
	add(block.End.Pos)
	if block.Cold {
		x.Class = "cold"
	} else if g.LoopOf(b) != graph.None {
		x.Class = "loop"
	}
	return x
}

func usesVectors(f *machineir.Func, v machineir.Value) bool {
	return slices.ContainsFunc(f.Instrs[v].Args, func(arg machineir.Value) bool { return f.Type(arg).IsVector() })
}

func (c cell) middle() int { return c.column*cellWidth + boxWidth/2 }
func (c cell) top() int    { return c.layer * cellHeight }

// forwardPath runs from the bottom of a, down the given column, to the top of b.
func forwardPath(a, b cell, column int) string {
	const gap = cellHeight - boxHeight
	bend := func(x0, x1, y int) string {
		return fmt.Sprintf("C%d,%d %d,%d %d,%d", x0, y+gap/2, x1, y+gap/2, x1, y+gap)
	}
	via := cell{column: column}.middle()
	path := fmt.Sprintf("M%d,%d ", a.middle(), a.top()+boxHeight) + bend(a.middle(), via, a.top()+boxHeight)
	if b.layer > a.layer+1 {
		path += fmt.Sprintf(" V%d ", b.top()-gap) + bend(via, b.middle(), b.top()-gap)
	}
	return path
}

// backPath runs from below a, left to its own track, and up to above b.
func backPath(a, b cell, track int) string {
	const inset, clear = boxWidth/2 - 12, 10
	return fmt.Sprintf("M%d,%d v%d H%d V%d H%d v%d", a.middle()-inset, a.top()+boxHeight, clear/2, -track, b.top()-clear, b.middle()-inset, clear)
}
