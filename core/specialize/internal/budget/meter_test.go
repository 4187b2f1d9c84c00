package budget_test

import (
	"context"
	"errors"
	"testing"

	"github.com/residua/residua/core/specialize/internal/budget"
)

func spend(m *budget.Meter, d budget.Dimension, n int) error {
	return budget.Guard(func() error { m.Spend(d, n); return nil })
}

func TestOnlyWorkCarriesOverToTheNextAttempt(t *testing.T) {
	m := budget.NewMeter(context.Background(), budget.Budget{budget.WorkUnits: 10, budget.Variants: 4})
	if err := errors.Join(spend(m, budget.WorkUnits, 6), spend(m, budget.Variants, 4)); err != nil {
		t.Fatal(err)
	}
	m.NextAttempt()
	if err := spend(m, budget.Variants, 3); err != nil || m.Most() != (budget.Budget{budget.WorkUnits: 6, budget.Variants: 4}) {
		t.Errorf("got %v, with the usage %v", err, m.Most())
	}
	if e, ok := errors.AsType[*budget.Exhausted](spend(m, budget.WorkUnits, 5)); !ok || *e != (budget.Exhausted{Dimension: budget.WorkUnits, Limit: 10}) {
		t.Errorf("got %v", e)
	}
}

func TestEachOpcodeRaisesTheRationOnce(t *testing.T) {
	limit := func(origins ...int32) int64 {
		m := budget.NewMeter(context.Background(), budget.MaxBudget())
		m.Ration(10, 100)
		for _, origin := range origins {
			m.Reward(origin)
		}
		e, _ := errors.AsType[*budget.Exhausted](spend(m, budget.WorkUnits, 50_000_000))
		return e.Limit
	}
	if none, one := limit(), limit(7); one <= none || limit(7, 7) != one || limit(7, 99) != 2*one-none {
		t.Errorf("the limits are %d, %d, %d and %d", none, one, limit(7, 7), limit(7, 99))
	}
}
