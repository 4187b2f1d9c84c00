package attest

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/residua/residua/tools/internal/values"
	"github.com/residua/residua/tools/subject"
	"github.com/residua/residua/x64native/suite"
)

// UserSuite is a user's function with the cases to run it on.
type UserSuite struct {
	subject.Spec
	// Cases is JSON: a list of cases, each a list of the arguments in order or an object of them by name.
	Cases string `json:"cases"`
}

// userTable is a user's suite, with each case as it was read.
type userTable struct {
	suite.Table
	trees []any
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
	tree, err := values.Decode([]byte(u.Cases))
	cases, isList := tree.([]any)
	if err == nil && (!isList || len(cases) == 0) {
		err = errors.New("expected a list of one or more cases, such as [[1, 2], [3, 4]]")
	}
	if err != nil {
		return nil, &subject.InputError{What: "cases", Err: err}
	}
	table := &userTable{suite.Table{Workloads: []suite.Workload{{Program: residual, Entry: s.Entry}}}, cases}
	for i, tree := range cases {
		args, err := arguments(s, tree)
		if err != nil {
			return nil, &subject.InputError{What: fmt.Sprint("case ", i), Err: err}
		}
		table.Calls = append(table.Calls, suite.Case{Args: args})
	}
	return table, nil
}

func arguments(s *subject.Subject, tree any) (args []suite.Value, err error) {
	list, isList := tree.([]any)
	object, isObject := tree.(map[string]any)
	if !isList && !isObject {
		return nil, errors.New("expected a list of the arguments, or an object of them by name")
	}
	if err := s.CheckCount(len(list) + len(object)); err != nil {
		return nil, err
	}
	for i, p := range s.Params() {
		tree, named := object[p.Name]
		if isList {
			tree = list[i]
		} else if !named {
			return nil, fmt.Errorf("there is no value for %s", p.Name)
		}
		value, err := p.Read(func(t reflect.Type) (any, error) { return values.Convert(tree, t) })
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
