package statespace

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mcheck/internal/text/words"
	"mcheck/spec"
)

// The values of [Result.SearchedAgain].
const (
	// redoneSearch is the one arrangement that was in progress. The finished ones stand.
	redoneSearch = "arrangement"
	// redoneAll is every arrangement.
	redoneAll = "all"
	// redoneModel is every arrangement too. The store was not recognised.
	redoneModel = "model"
)

// A revision is a change to what a check finds.
type revision struct {
	// before completes "an older mcheck ...".
	before string
	redone string
	// touches reports whether the change can touch a check, whose totals are those of its store.
	touches func(c *checker) bool
}

// revisions are only ever added to, at the end. A store records how many of them it has seen.
// One that does not has seen none if it is of format 1, and otherwise the first.
var revisions = []revision{
	{"left out runs with restarts or a capacity", redoneAll, func(c *checker) bool {
		return c.model.Restarts > 0 || c.model.Capacity > 0
	}},
	{"let no fault split a multicast", redoneAll, func(c *checker) bool {
		return c.model.Faults != spec.Faults{} && c.mayMulticast()
	}},
	{"took one run past the capacity for a proof", redoneAll, func(c *checker) bool {
		return c.totals.Bounded && c.plan.Liveness
	}},
	{"passed over a failed process", redoneAll, func(c *checker) bool {
		return c.totals.ProcessFailed && !slices.Contains(c.judgedNames(), spec.Assertions)
	}},
	{"read the model otherwise", redoneAll, func(c *checker) bool {
		// These have another meaning now. Other slips are refused as they run, which no text can tell.
		changed := regexp.MustCompile(`[|&^*]=|<<|-=\s*[^\s\d]|\b(popitem|history|monitor)\b|\bselect\s*\(\s*\*`)
		return c.model.Digest != "" && (changed.MatchString(c.text()) || c.meetsMistake())
	}},
	{"reduced it otherwise", redoneSearch, func(c *checker) bool {
		return c.checkpointer.record.Search != nil && !c.options.NoReduce
	}},
}

// text returns all of the model's files in one.
func (c *checker) text() string {
	return strings.Join(slices.Collect(maps.Values(c.model.Source.Files)), "\n")
}

// mayMulticast is false only if every send is written with one constant port.
func (c *checker) mayMulticast() bool {
	others := regexp.MustCompile(`\bsend\((CW|CCW|\d+),`).ReplaceAllString(c.text(), "")
	return c.model.Digest == "" || regexp.MustCompile(`\bsend\b`).MatchString(others)
}

// revise forgets the work of a store that a later revision can touch.
func (c *checker) revise() error {
	k := c.checkpointer
	if k.record.Revision < 0 || k.record.Revision > len(revisions) {
		return fmt.Errorf("the store %s was made by a later mcheck", c.options.Store)
	}
	touched := map[string][]string{}
	for _, r := range revisions[k.record.Revision:] {
		if r.touches(c) {
			touched[r.redone] = append(touched[r.redone], r.before)
		}
	}
	switch {
	case touched[redoneAll] != nil:
		k.searchedAgain = redoneAll
		*c.totals = *newTotals(len(c.plan.Claims))
	case touched[redoneSearch] != nil:
		k.searchedAgain = redoneSearch
	default:
		return nil
	}
	k.because = "an older mcheck " + words.And(touched[k.searchedAgain])
	k.resumed = c.totals.Arrangements > 0
	k.record.Search = nil
	return k.store.NewSearch()
}
