package main

import (
	"reflect"

	"github.com/residua/residua/gates/bench/queries"
	"github.com/residua/residua/x64native/jit"
)

// querySection compares query loops from the builder with their C twins. The interpreter says what both must give.
func querySection() section {
	names := []string{"gcc", "residua"}
	return section{"queries", names, func(c *config) error {
		t := newTable(c, "Query loops", names)
		for _, q := range queries.All() {
			if !c.wants(q.Name, q.HeldOut) {
				continue
			}
			reference, written, err := loadQuery(q, "residua", jit.Interpret())
			if err != nil {
				return err
			}
			results, err := reference.call()
			reference.close()
			if err != nil {
				return err
			}
			err = t.measure(rowName(q.Name, q.HeldOut), func(engine string) (task, error) {
				in, args, err := loadQuery(q, engine)
				if err != nil {
					return task{}, err
				}
				return outcome{results, written}.task(in, args)
			})
			if err != nil {
				return err
			}
		}
		t.finishApart()
		return nil
	}}
}

func loadQuery(q queries.Query, engine string, options ...jit.Option) (in instance, args []any, err error) {
	prog, args, err := q.Build()
	if err != nil {
		return nil, nil, err
	}
	if engine == "residua" {
		in, err = loadResidua(prog, q.Name, args, options...)
		return in, args, err
	}
	var params []reflect.Type
	for _, arg := range args {
		params = append(params, reflect.TypeOf(arg))
	}
	in, err = loadGCC(cTwin{queries.Twins, q.Name, reflect.FuncOf(params, []reflect.Type{reflect.TypeFor[int64]()}, false)}, args)
	return in, args, err
}
