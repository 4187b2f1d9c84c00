package core

import (
	"fmt"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"
)

// A token is a name, a number, a string or one character. A name may end in a
// suffix such as %2, which tells it from its namesakes; with one, it may be quoted or empty.
type token struct {
	text      string // unquoted, and without the suffix
	suffix    string
	kind      rune // scanner.Ident, Int for every number, String, EOF, or the character
	line, col int32
}

// A label is what a name token is looked up by. Only a name with a suffix can hold a %, so no two are confused.
type label string

func (t token) label() label { return label(t.text + t.suffix) }

// is reports whether the token is a given keyword.
func (t token) is(word string) bool {
	return t.kind == scanner.Ident && t.text == word && t.suffix == ""
}

func (t token) String() string {
	switch t.kind {
	case scanner.EOF:
		return "the end of the file"
	case '\n':
		return "the end of the line"
	case scanner.Ident, scanner.Int:
		return t.text + t.suffix
	}
	return strconv.Quote(t.text)
}

// A lexer reads Core text with one token of lookahead. Its methods refuse the text by
// panicking with a *CompileError, which Parse recovers.
type lexer struct {
	scanner   scanner.Scanner
	file      string
	tok, peek token
	depth     int
	meter     Meter
	statement int // the tokens so far of the statement at hand, from 1; 0 outside a function's body
}

// Past its first few tokens, a long statement counts as several instructions.
const (
	freeTokens    = 32
	tokensPerSize = 4
)

// grow adds to the size of the program, and looks at the context now and then.
func (l *lexer) grow(at token, n int) {
	if err := l.meter.Grow(n); err != nil {
		l.fail(at, err)
	}
}

func (l *lexer) init(file string, src []byte) {
	text := strings.TrimPrefix(string(src), "\ufeff")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	s := l.scanner.Init(strings.NewReader(text))
	s.Mode &^= scanner.ScanChars
	s.Whitespace &^= 1 << '\n'
	s.IsIdentRune = isNameRune
	s.Error = func(s *scanner.Scanner, msg string) {
		l.failf(token{line: int32(s.Pos().Line), col: int32(s.Pos().Column)}, "%s", msg)
	}
	l.file = file
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		l.failf(token{line: 1, col: 1}, "the text is UTF-16; save it as UTF-8")
	}
	l.next()
	l.next()
}

func (l *lexer) fail(at token, err error) {
	panic(errorAt(Position{File: l.file, Line: int(at.line), Col: int(at.col)}, err))
}

func (l *lexer) failf(at token, format string, args ...any) { l.fail(at, fmt.Errorf(format, args...)) }

// next moves on, and returns the token that it passed.
func (l *lexer) next() token {
	passed, size := l.tok, 0
	if l.statement > 0 {
		l.statement++
		if l.statement > freeTokens && l.statement%tokensPerSize == 0 {
			size = 1
		}
	}
	l.grow(passed, size)
	l.tok, l.peek = l.peek, l.scan()
	return passed
}

func (l *lexer) scan() token {
	s := &l.scanner
	t := token{kind: s.Scan(), text: s.TokenText(), line: int32(max(s.Line, 1)), col: int32(s.Column)}
	switch t.kind {
	case scanner.Float:
		t.kind = scanner.Int
	case scanner.String, scanner.RawString:
		text, err := strconv.Unquote(t.text)
		if err != nil {
			l.failf(t, "malformed string")
		}
		t.kind, t.text = scanner.String, text
	case '%':
		t.kind, t.text, t.suffix = scanner.Ident, "", l.suffix()
		return t
	}
	if (t.kind == scanner.Ident || t.kind == scanner.String) && s.Peek() == '%' {
		s.Next()
		t.kind, t.suffix = scanner.Ident, l.suffix()
	}
	return t
}

func (l *lexer) suffix() string {
	var b strings.Builder
	for b.WriteByte('%'); unicode.IsDigit(l.scanner.Peek()); {
		b.WriteRune(l.scanner.Next())
	}
	return b.String()
}

func (l *lexer) accept(kind rune) bool {
	if l.tok.kind != kind {
		return false
	}
	l.next()
	return true
}

func (l *lexer) acceptWord(word string) bool { return l.tok.is(word) && l.accept(scanner.Ident) }

func (l *lexer) expected(what string) { l.failf(l.tok, "expected %s, found %v", what, l.tok) }

func (l *lexer) expect(char rune) {
	if !l.accept(char) {
		l.expected(strconv.Quote(string(char)))
	}
}

func (l *lexer) take(kind rune, what string) token {
	if l.tok.kind != kind {
		l.expected(what)
	}
	return l.next()
}

func (l *lexer) name() token { return l.take(scanner.Ident, "a name") }

// word reads a name or a string, where it declares nothing.
func (l *lexer) word() string {
	if l.tok.kind == scanner.String {
		return l.next().text
	}
	return l.name().text
}

func (l *lexer) number() int { return int(l.sizedNumber(strconv.IntSize)) }

// sizedNumber reads a whole number that fits a signed integer of so many bits.
func (l *lexer) sizedNumber(bits int) int64 {
	t := l.take(scanner.Int, "a number")
	n, err := strconv.ParseInt(t.text, 0, bits)
	if err != nil {
		l.failf(t, "%v is not a whole number in range", t)
	}
	return n
}

// operand reads a name, a string or a scalar literal, which it gives the kind of a number.
func (l *lexer) operand() token {
	start, sign := l.tok, ""
	if l.accept('-') {
		sign = "-"
	}
	switch t := l.tok; {
	case t.kind == scanner.Int, t.kind == scanner.Ident && t.suffix == "" && isLiteralWord(t.text):
		start.kind, start.text = scanner.Int, sign+t.text
	case sign != "" || t.kind != scanner.Ident && t.kind != scanner.String:
		l.expected("a value")
	}
	l.next()
	return start
}

func (l *lexer) skipLines() {
	for l.accept('\n') {
	}
}

func (l *lexer) endLine() {
	if l.tok.kind != scanner.EOF && l.tok.kind != '}' {
		l.take('\n', "the end of the line")
	}
	l.skipLines()
}

// comma passes a comma, after which a line may break.
func (l *lexer) comma() bool {
	if !l.accept(',') {
		return false
	}
	l.skipLines()
	return true
}

// list reads items between brackets, parted by commas or line breaks.
func (l *lexer) list(open, close rune, item func()) {
	l.expect(open)
	for l.skipLines(); !l.accept(close); l.skipLines() {
		item()
		if !l.comma() && l.tok.kind != '\n' && l.tok.kind != close {
			l.expected(`"," or ` + strconv.Quote(string(close)))
		}
	}
}

// descend enters one more level of nesting. The caller defers ascend.
func (l *lexer) descend() {
	l.depth++
	if l.depth > MaxNesting+2 {
		l.fail(l.tok, &LimitError{"levels of nesting", MaxNesting})
	}
}

func (l *lexer) ascend() { l.depth-- }
