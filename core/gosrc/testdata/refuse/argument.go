package p

type parser struct{ rest string }

func Entry(p *parser) {
	p.rest = p.rest[1:] // ERROR stored in memory that Entry gets from Go
}
