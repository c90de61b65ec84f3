package tables

import (
	"slices"

	"mcheck/internal/automaton"
	"mcheck/internal/automaton/intern"
	"mcheck/spec"
)

// TrueRules lists the rules of a local state of process p that an inbox makes true.
func (c *Cursor) TrueRules(p int, at *Local, inbox uint32) []int {
	return slices.Clone(c.tallyRules(p, at, inbox, spec.Forged))
}

// hasSureRule reports whether process p is at an upon, with a rule that messages which are sure to arrive make true.
func (c *Cursor) hasSureRule(p int, at *Local, inbox uint32) bool {
	return at.Action.Kind == spec.Upon && len(c.tallyRules(p, at, inbox, spec.Sure)) > 0
}

// tallyRules counts only the letters that are at least as sure as some passage.
func (c *Cursor) tallyRules(p int, at *Local, inbox uint32, least spec.Passage) []int {
	locals := c.Automaton(p)
	c.tally.Begin(at.Action.Rules)
	for _, item := range c.Items(p, inbox) {
		if letter := locals.Letter(item.Letter); letter.Passage <= least {
			c.tally.Add(int(letter.Port), locals.Counts(at, item.Letter))
		}
	}
	return c.tally.True()
}

// rulesLabel returns the duties of a step from a local state that has rules.
func (c *Cursor) rulesLabel(from *Local, step Step) uint32 {
	p, action, part := step.Process, &from.Action, &c.parts[step.Process]
	label, n := noLabel, int(step.Input.Detail())
	if action.Kind == spec.Upon {
		label = c.remembered(&part.due, intern.Pair(from.ID, c.InboxAt(p)), func() (requests, grants []spec.Duty) {
			return action.RulesDue(p, c.Queues(p, c.InboxAt(p))), nil
		})
	}
	if takes := step.Input.Cause() == automaton.Option || action.Kind == spec.Receive && !step.Receipt.Found(); !takes {
		return label
	}
	return c.sum(label, c.remembered(&part.taken, intern.Pair(from.ID, uint32(n)), func() (requests, grants []spec.Duty) {
		return nil, action.Taking(p, n)
	}))
}

// remembered returns the label of some duties, which a memo has under a key or is given.
func (t *Tables) remembered(memo *intern.Memo, key uint64, duties func() (requests, grants []spec.Duty)) uint32 {
	if label, known := memo.Get(key); known {
		return uint32(label)
	}
	requests, grants := duties()
	t.Pool.Lock()
	label := t.labels.ofDuties(requests, grants)
	t.Pool.Unlock()
	memo.Put(key, uint64(label), &t.Pool.Bytes)
	return label
}

// Mixes reports whether some process both hears messages and receives them. The search must be at rest.
func (t *Tables) Mixes() bool {
	for p := range t.parts {
		hears, receives := false, false
		for id := range uint32(t.Automaton(p).States()) {
			action := &t.Local(p, id).Action
			receives = receives || action.Kind == spec.Receive
			hears = hears || slices.ContainsFunc(action.Rules, spec.Rule.NeedsMail)
		}
		if hears && receives {
			return true
		}
	}
	return false
}
