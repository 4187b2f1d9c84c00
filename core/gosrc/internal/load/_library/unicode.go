package unicode

const (
	MaxASCII        = '\x7f'
	MaxLatin1       = '\u00ff'
	MaxRune         = '\U0010ffff'
	ReplacementChar = '\ufffd'
)

// A run is the runes first, first+stride and so on up to last, and what a mapping adds to each.
type run struct{ first, last, stride, delta rune }

// table returns the runs on which the function of Go's package with the given name is true, or changes its argument.
func table(name string) []run

// find returns what a table adds to r, which for a predicate is 1, or 0 if r is not in it.
func find(runs []run, r rune) rune {
	for len(runs) > 0 {
		middle := len(runs) / 2
		switch at := &runs[middle]; {
		case r < at.first:
			runs = runs[:middle]
		case r > at.last:
			runs = runs[middle+1:]
		case (r-at.first)&(at.stride-1) == 0:
			return at.delta
		default:
			return 0
		}
	}
	return 0
}

func isASCII(r rune) bool            { return uint32(r) <= MaxASCII }
func between(r, low, high rune) bool { return uint32(r-low) <= uint32(high-low) }

func IsDigit(r rune) bool {
	return between(r, '0', '9') || !isASCII(r) && find(table("IsDigit"), r) != 0
}
func IsLetter(r rune) bool {
	return between(r|0x20, 'a', 'z') || !isASCII(r) && find(table("IsLetter"), r) != 0
}
func IsLower(r rune) bool {
	return between(r, 'a', 'z') || !isASCII(r) && find(table("IsLower"), r) != 0
}
func IsUpper(r rune) bool {
	return between(r, 'A', 'Z') || !isASCII(r) && find(table("IsUpper"), r) != 0
}
func IsSpace(r rune) bool {
	return r == ' ' || between(r, '\t', '\r') || !isASCII(r) && find(table("IsSpace"), r) != 0
}

func IsControl(r rune) bool { return between(r, 0, 0x1f) || between(r, 0x7f, 0x9f) }
func IsGraphic(r rune) bool { return find(table("IsGraphic"), r) != 0 }
func IsMark(r rune) bool    { return find(table("IsMark"), r) != 0 }
func IsNumber(r rune) bool  { return find(table("IsNumber"), r) != 0 }
func IsPrint(r rune) bool   { return find(table("IsPrint"), r) != 0 }
func IsPunct(r rune) bool   { return find(table("IsPunct"), r) != 0 }
func IsSymbol(r rune) bool  { return find(table("IsSymbol"), r) != 0 }
func IsTitle(r rune) bool   { return find(table("IsTitle"), r) != 0 }

func SimpleFold(r rune) rune { return r + find(table("SimpleFold"), r) }
func ToTitle(r rune) rune    { return r + find(table("ToTitle"), r) }

func ToLower(r rune) rune {
	if between(r, 'A', 'Z') {
		return r + 0x20
	} else if isASCII(r) {
		return r
	}
	return r + find(table("ToLower"), r)
}

func ToUpper(r rune) rune {
	if between(r, 'a', 'z') {
		return r - 0x20
	} else if isASCII(r) {
		return r
	}
	return r + find(table("ToUpper"), r)
}
