package operators

import (
	"cmp"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcheck/spec/star/internal/limits"
	"mcheck/spec/star/internal/values"
)

// Unary returns op x.
func (m *Meter) Unary(op syntax.Token, x value) (value, error) {
	result, err := starlark.Unary(op, x)
	if err != nil {
		return nil, err
	}
	return result, m.CheckInt(result)
}

// Binary returns x op y, for any operator but a comparison.
func (m *Meter) Binary(op syntax.Token, x, y value) (value, error) {
	if result, ok := smallArithmetic(op, x, y); ok {
		return result, nil
	}
	if err := m.chargeBinary(op, x, y); err != nil {
		return nil, err
	}
	if left, ok := x.(*values.Struct); ok && op == syntax.PLUS {
		if right, ok := y.(*values.Struct); ok {
			return left.Plus(right)
		}
	}
	number, isInt := x.(starlark.Int)
	if count, counts := y.(starlark.Int); op == syntax.LTLT && isInt && counts && count.Sign() > 0 && !m.Lenient {
		return m.shiftLeft(number, count)
	}
	result, err := starlark.Binary(op, x, y)
	switch {
	case err != nil:
		return nil, err
	case op != syntax.IN && op != syntax.NOT_IN:
		return result, cmp.Or(m.CheckInt(result), m.checkOperands(x, y))
	case bool(result.Truth()) == (op == syntax.NOT_IN):
		return result, m.checkAbsent(y, x)
	}
	return result, nil
}

// shiftLeft has our limit on ints. Starlark's is lower, and would fail the process.
func (m *Meter) shiftLeft(number, count starlark.Int) (value, error) {
	places, fits := count.Uint64()
	if !fits || places > limits.IntBits {
		places = limits.IntBits // That is too many for any number but 0.
	}
	result := number.Lsh(uint(places))
	return result, m.CheckInt(result)
}

// checkOperands fails if one set or dict has a twin of a key of another.
func (m *Meter) checkOperands(x, y value) error {
	switch x.(type) {
	case *starlark.Set, *starlark.Dict:
		return m.checkKeys(x, values.AppendElements(nil, y)...)
	}
	return nil
}

// checkAbsent follows a search that has not found x. It fails if Python's would have found it, or failed.
func (m *Meter) checkAbsent(container, x value) error {
	switch container := container.(type) {
	case tuple, *starlark.List:
		return m.checkSearch(container.(starlark.Indexable), x)
	case *starlark.Dict:
		if _, err := x.Hash(); err != nil && !m.Lenient {
			return err
		}
		return m.checkKeys(container, x)
	case *starlark.Set:
		return m.checkKeys(container, x)
	}
	return nil
}

// smallArithmetic is a short cut for the most common operations.
func smallArithmetic(op syntax.Token, x, y value) (value, bool) {
	a, aSmall := smallInt(x)
	b, bSmall := smallInt(y)
	switch {
	case !aSmall || !bSmall:
		return nil, false
	case op == syntax.PLUS:
		return starlark.MakeInt64(a + b), true
	case op == syntax.MINUS:
		return starlark.MakeInt64(a - b), true
	case op == syntax.STAR:
		return starlark.MakeInt64(a * b), true
	}
	return nil, false
}

// smallInt returns v if it is an int of 32 bits.
func smallInt(v value) (int64, bool) {
	i, ok := v.(starlark.Int)
	if !ok {
		return 0, false
	}
	n, ok := i.Int64()
	return n, ok && n == int64(int32(n))
}

func (m *Meter) chargeBinary(op syntax.Token, x, y value) error {
	if op == syntax.IN || op == syntax.NOT_IN {
		return m.chargeSearch(y, x)
	}
	switch left := x.(type) {
	case starlark.Int:
		if _, ok := y.(starlark.Int); ok {
			return cmp.Or(m.CheckInt(x), m.CheckInt(y))
		}
		if op == syntax.STAR {
			return m.chargeRepeat(y, left)
		}
	case *starlark.Dict, *starlark.Set:
		return cmp.Or(m.Charge(limits.TableCost), m.ChargeKeys(x), m.ChargeKeys(y))
	case *values.Struct:
		if right, ok := y.(*values.Struct); ok {
			return cmp.Or(m.ChargeWalk(left.Names, limits.EntryCost), m.ChargeWalk(right.Names, limits.EntryCost))
		}
	case starlark.String:
		if op == syntax.PERCENT {
			return cmp.Or(m.Charge(len(left)), m.ChargeWalk(y, strings.Count(string(left), "%(")))
		}
	}
	if count, ok := y.(starlark.Int); ok && op == syntax.STAR {
		return m.chargeRepeat(x, count)
	}
	if op == syntax.PLUS {
		return m.Charge(values.Length(x) + values.Length(y))
	}
	return nil
}
