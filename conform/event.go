package conform

// This file says how events and JSON stand for each other.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"mcheck/spec"
	"mcheck/spec/trace"
)

// valueOf returns an event as a log has it. That of a model in Go is a string, which may hold JSON.
func valueOf(model *spec.Model, event spec.Message) spec.Value {
	if inStarlark(model) {
		return model.Inspect().Message(event)
	}
	if value, err := parse([]byte(event)); err == nil {
		return value
	}
	return spec.Value{Kind: spec.String, Text: string(event)}
}

func inStarlark(model *spec.Model) bool { return model.Digest != "" }

// matches reports whether an event fits a pattern. A struct may leave out fields, and a tuple its
// last items. Since JSON has nothing else, they also stand for a whole dict, list or set.
func matches(pattern, event spec.Value) bool {
	switch {
	case pattern.Kind == spec.Tuple && event.Kind == spec.Tuple:
		return len(pattern.Items) <= len(event.Items) &&
			slices.EqualFunc(pattern.Items, event.Items[:len(pattern.Items)], matches)
	case isArray(pattern) && event.Kind == spec.Set:
		return len(pattern.Items) == len(event.Items) && pairOff(pattern.Items, event.Items)
	case isArray(pattern) && isArray(event):
		return slices.EqualFunc(pattern.Items, event.Items, matches)
	case isObject(pattern) && isObject(event):
		for i, key := range pattern.Keys {
			j := slices.IndexFunc(event.Keys, func(other spec.Value) bool { return nameOf(other) == nameOf(key) })
			if j < 0 || !matches(pattern.Items[i], event.Items[j]) {
				return false
			}
		}
		return pattern.Kind == spec.Struct && event.Kind == spec.Struct || len(pattern.Keys) == len(event.Keys)
	}
	sameKind := pattern.Kind == event.Kind || pattern.Kind == spec.String && event.Kind == spec.Opaque
	return sameKind && pattern.Text == event.Text
}

// pairOff reports whether each pattern matches an item of its own. It is Kuhn's algorithm.
func pairOff(patterns, items []spec.Value) bool {
	patternOf := map[int]spec.Value{}
	var place func(pattern spec.Value, tried []bool) bool
	place = func(pattern spec.Value, tried []bool) bool {
		for i, item := range items {
			if tried[i] || !matches(pattern, item) {
				continue
			}
			tried[i] = true
			if rival, taken := patternOf[i]; !taken || place(rival, tried) {
				patternOf[i] = pattern
				return true
			}
		}
		return false
	}
	return !slices.ContainsFunc(patterns, func(p spec.Value) bool { return !place(p, make([]bool, len(items))) })
}

func isArray(v spec.Value) bool {
	return v.Kind == spec.Tuple || v.Kind == spec.List || v.Kind == spec.Set
}
func isObject(v spec.Value) bool { return v.Kind == spec.Struct || v.Kind == spec.Dict }

// nameOf returns a key as JSON has it.
func nameOf(key spec.Value) string {
	if key.Kind == spec.String {
		return key.Text
	}
	return key.String()
}

// parse reads JSON. Objects become structs, arrays tuples, and fractions opaque values.
func parse(text []byte) (spec.Value, error) {
	if !json.Valid(text) {
		return spec.Value{}, json.Unmarshal(text, new(any))
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var decoded any
	err := decoder.Decode(&decoded)
	return fromJSON(decoded), err
}

func fromJSON(decoded any) (v spec.Value) {
	switch decoded := decoded.(type) {
	case nil:
		v.Kind = spec.NoneValue
	case bool:
		v = spec.Value{Kind: spec.Bool, Text: "False"}
		if decoded {
			v.Text = "True"
		}
	case string:
		v = spec.Value{Kind: spec.String, Text: decoded}
	case json.Number:
		if v.Text = decoded.String(); v.Text == "-0" {
			v.Text = "0"
		}
		if !strings.ContainsAny(v.Text, ".eE") {
			v.Kind = spec.Int
		}
	case []any:
		v = spec.Value{Kind: spec.Tuple, Items: make([]spec.Value, len(decoded))}
		for i, item := range decoded {
			v.Items[i] = fromJSON(item)
		}
	case map[string]any:
		v.Kind = spec.Struct
		for _, name := range slices.Sorted(maps.Keys(decoded)) {
			v.Keys = append(v.Keys, fromJSON(name))
			v.Items = append(v.Items, fromJSON(decoded[name]))
		}
	}
	return v
}

func toJSON(v spec.Value) any {
	switch {
	case v.Kind == spec.NoneValue:
		return nil
	case v.Kind == spec.Bool:
		return v.Text == "True"
	case isNumber(v):
		return json.Number(v.Text)
	case isArray(v):
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = toJSON(item)
		}
		return items
	case isObject(v):
		fields := map[string]any{}
		for i, key := range v.Keys {
			fields[nameOf(key)] = toJSON(v.Items[i])
		}
		return fields
	}
	return v.Text
}

func isNumber(v spec.Value) bool {
	return v.Kind == spec.Int || v.Kind == spec.Opaque && json.Valid([]byte(v.Text))
}

// WriteLog writes the events of a trace as a log in the default form.
func WriteLog(w io.Writer, t *trace.Trace, model *spec.Model) error {
	instance := *model
	instance.Settings = t.Settings
	system, err := spec.NewSystem(&instance, t.IDs)
	if err != nil {
		return err
	}
	d, err := system.InitialInPlace()
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for i, step := range t.Schedule {
		event, err := system.Apply(d, step)
		if err == nil && event.Action.Kind == spec.Emit {
			err = encoder.Encode(struct {
				Process int `json:"process"`
				Event   any `json:"event"`
			}{step.Process, toJSON(valueOf(model, event.Action.Message))})
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

// compareOrders compares numbers by size, and arrays item by item.
func compareOrders(a, b spec.Value) int {
	if a.Kind == spec.Int && b.Kind == spec.Int && a.Text[0] != '-' && b.Text[0] != '-' {
		return cmp.Or(len(a.Text)-len(b.Text), cmp.Compare(a.Text, b.Text))
	}
	if isNumber(a) && isNumber(b) {
		return exactly(a).Cmp(exactly(b))
	}
	return cmp.Or(compareStrings(a, b), slices.CompareFunc(a.Items, b.Items, compareOrders))
}

var decimal = regexp.MustCompile(`^\d+(\.\d+)?$`)

// compareStrings knows the numbers and times that loggers write as strings. As text, "10" would come
// before "9", and a time that ends in "01.55Z" before one that ends in "01.5Z".
func compareStrings(a, b spec.Value) int {
	if decimal.MatchString(a.Text) && decimal.MatchString(b.Text) {
		return exactly(a).Cmp(exactly(b))
	}
	timeA, errA := time.Parse(time.RFC3339, strings.Replace(a.Text, " ", "T", 1))
	timeB, errB := time.Parse(time.RFC3339, strings.Replace(b.Text, " ", "T", 1))
	if errA == nil && errB == nil {
		return timeA.Compare(timeB)
	}
	return cmp.Compare(a.Text, b.Text)
}

// isOrder reports whether a value is a number, a string, or an array of such values.
func isOrder(v spec.Value) bool {
	if v.Kind == spec.Tuple || v.Kind == spec.List {
		return !slices.ContainsFunc(v.Items, func(item spec.Value) bool { return !isOrder(item) })
	}
	return isNumber(v) || v.Kind == spec.String
}

// exactly has room for a time in nanoseconds, which a float64 would round.
func exactly(number spec.Value) *big.Float {
	value := new(big.Float).SetPrec(128)
	value.SetString(number.Text)
	return value
}
