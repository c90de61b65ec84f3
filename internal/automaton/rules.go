package automaton

import (
	"slices"

	"mcheck/internal/automaton/intern"
	"mcheck/spec"
)

// ruleBytes is about the memory of a rule with its quorums.
const ruleBytes = 200

// Counts lists the quorums towards which a letter counts in a state, by their numbers over all its rules.
func (t *Table[X]) Counts(s *State[X], arrival Input) []int32 {
	key := intern.Pair(s.ID, uint32(arrival))
	span, known := t.counted.Get(key)
	if !known {
		counts := t.findCounts(s, t.Letter(arrival))
		if len(counts) > 0 {
			t.Pool.Lock()
			span = intern.Pair(t.quorums.Add(counts...), uint32(len(counts)))
			t.Pool.Unlock()
			t.Pool.Bytes.Add(int64(4 * len(counts)))
		}
		t.counted.Put(key, span, &t.Pool.Bytes)
	}
	if span == 0 {
		return nil
	}
	return t.quorums.Span(uint32(span>>32), uint32(span))
}

func (t *Table[X]) findCounts(s *State[X], letter *Letter) (counts []int32) {
	var number int32
	for _, rule := range s.Action.Rules {
		for _, quorum := range rule.Quorums {
			if slices.Contains(quorum.Ports, int(letter.Port)) && quorum.Accepts(t.Pool.Message(letter.Message)) {
				counts = append(counts, number)
			}
			number++
		}
	}
	return counts
}

// A Tally finds the rules of an upon that some letters make true. It uses its memory again.
type Tally struct {
	rules []spec.Rule
	// quorums has, for each, how many ports count and which was the last of them.
	quorums []struct{ ports, last int }
	found   []int
}

// Begin starts a tally with no letters.
func (t *Tally) Begin(rules []spec.Rule) {
	t.rules = rules
	t.quorums = t.quorums[:0]
	for _, rule := range rules {
		for range rule.Quorums {
			t.quorums = append(t.quorums, struct{ ports, last int }{0, -1})
		}
	}
}

// Add takes the [Table.Counts] of a letter. The letters of one port must follow each other.
func (t *Tally) Add(port int, counts []int32) {
	for _, number := range counts {
		if quorum := &t.quorums[number]; quorum.last != port {
			quorum.last = port
			quorum.ports++
		}
	}
}

// True lists the numbers of the rules that are true. The list lasts until the next call.
func (t *Tally) True() []int {
	t.found = t.found[:0]
	tallies := t.quorums
	for n, rule := range t.rules {
		met := true
		for i := range rule.Quorums {
			met = met && tallies[i].ports >= rule.Quorums[i].Count
		}
		tallies = tallies[len(rule.Quorums):]
		if met {
			t.found = append(t.found, n)
		}
	}
	return t.found
}

// alternatives is [State.Choices], but counts the rules of an upon if asked to.
func (s *State[X]) alternatives(idle, rules bool) int {
	if rules && s.Action.Kind == spec.Upon {
		return len(s.Action.Rules)
	}
	return s.Choices(idle)
}

// alternative is [State.Choice] for one of the alternatives.
func (s *State[X]) alternative(n int) Input {
	if s.Action.Kind == spec.Upon {
		return Option | Input(n)
	}
	return s.Choice(n)
}

// needsNoMail reports whether one of the alternatives is open whatever the queues hold.
func (s *State[X]) needsNoMail(n int) bool {
	return s.Action.Kind != spec.Upon || !s.Action.Rules[n].NeedsMail()
}
