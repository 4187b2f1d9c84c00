package attest

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"reflect"
	"slices"

	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/tools/internal/values"
	"github.com/residua/residua/x64native/suite"
)

// UserSuite is a user's function with the cases to run it on.
type UserSuite struct {
	subject.Spec
	// Cases is JSON: a list of cases, each a list of the arguments in order or an object of them by name.
	Cases string `json:"cases"`
}

// asCommand returns the suite with its Go files in package main, whose variables no other package can change.
// None could while the cases ran, so the source means the same, and needs no //residua:const to say so.
func (u *UserSuite) asCommand() *UserSuite {
	command := *u
	command.Files = slices.Clone(u.Files)
	for i, file := range u.Files {
		head, err := parser.ParseFile(token.NewFileSet(), "", file.Text, parser.PackageClauseOnly)
		if err == nil { // Core text has no package, and the front end reports any other error.
			command.Files[i].Text = file.Text[:head.Name.Pos()-head.FileStart] + "main" + file.Text[head.Name.End()-head.FileStart:]
		}
	}
	return &command
}

// userTable is a user's suite, with the text of each case.
type userTable struct {
	suite.Table
	texts []values.JSON
}

func (u *UserSuite) build() (*userTable, error) {
	s, err := subject.Load(u.Spec)
	if err != nil {
		return nil, err
	}
	residual, err := s.Residual()
	if err != nil {
		return nil, err
	}
	cases, err := splitCases(u.Cases)
	if err != nil {
		return nil, &subject.InputError{What: "cases", Err: err}
	}
	table := &userTable{suite.Table{Workloads: []suite.Workload{{Program: residual, Entry: s.Entry}}}, cases}
	var reader values.Reader
	for i, text := range cases {
		args, err := arguments(s, &reader, text)
		if err != nil {
			return nil, &subject.InputError{What: fmt.Sprint("case ", i), Err: err}
		}
		table.Calls = append(table.Calls, suite.Case{Args: args})
	}
	return table, nil
}

func splitCases(text string) (cases []values.JSON, err error) {
	list, err := values.Check([]byte(text))
	if err != nil {
		return nil, err
	}
	if !list.IsList() || list.Len() == 0 {
		return nil, errors.New("expected a list of one or more cases, such as [[1, 2], [3, 4]]")
	}
	for _, one := range list.Items() {
		if len(cases) == maxCases() {
			return nil, fmt.Errorf("there are %d, and a suite may have %d", list.Len(), maxCases())
		}
		cases = append(cases, one)
	}
	return cases, nil
}

func maxCases() int { return int(suite.General(0).Limits().Records) }

func arguments(s *subject.Subject, reader *values.Reader, call values.JSON) (args []suite.Value, err error) {
	if !call.IsList() && !call.IsObject() {
		return nil, errors.New("expected a list of the arguments, or an object of them by name")
	}
	if err := s.CheckCount(call.Len()); err != nil {
		return nil, err
	}
	params := s.Params()
	texts := make([]values.JSON, len(params))
	if call.IsList() {
		for i, text := range call.Items() {
			texts[i] = text
		}
	} else {
		byName := maps.Collect(call.Members())
		for i, p := range params {
			texts[i] = byName[p.Name]
		}
	}
	for i, p := range params {
		text := texts[i]
		if text == nil {
			return nil, fmt.Errorf("there is no value for %s", p.Name)
		}
		value, err := p.Read(func(t reflect.Type) (any, error) { return reader.Read(text, t) })
		if err != nil {
			return nil, err
		}
		arg, err := suite.ValueOf(p.Type, value)
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	return args, nil
}
