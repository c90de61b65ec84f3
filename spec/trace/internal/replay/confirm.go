package replay

// The judge is quick because it trusts what a property promises: that it is anonymous, or that
// it reads only some fields. So its finding is only a lead. The predicates themselves confirm
// it, on whole views and with no cache. That is cheap, since it takes one instance, and for
// safety one state.

import (
	"fmt"

	"mcheck/spec"
)

// An expectation is the answer that a finding needs of a predicate, from one position to another.
type expectation struct {
	predicate   spec.Predicate
	answer      bool
	first, last int
}

// expectations spells out what the playback's finding means.
func (p *Playback) expectations() []expectation {
	claim, at, end := p.Claim, p.Finding.Position, len(p.Schedule)
	switch claim.Form {
	case spec.Eventually:
		return []expectation{{claim.P, false, 0, end}}
	case spec.EventuallyAlways:
		inLoop := max(at, p.LoopStart())
		return []expectation{{claim.P, false, inLoop, inLoop}}
	case spec.LeadsTo:
		return []expectation{{claim.P, true, at, at}, {claim.Q, false, min(at, p.LoopStart()), end}}
	}
	return []expectation{{claim.P, claim.Form == spec.Reachable, at, at}}
}

// confirm fails unless the predicates bear out the playback's finding.
func (p *Playback) confirm() error {
	if p.Claim == nil {
		return nil
	}
	for _, expected := range p.expectations() {
		if err := p.confirmOne(expected); err != nil {
			return err
		}
	}
	return nil
}

func (p *Playback) confirmOne(expected expectation) error {
	d, err := p.System.InitialInPlace()
	// A predicate is a pure function, so it is asked again only if it would be shown something else.
	changed := true
	for k := 0; err == nil; k++ {
		if k == expected.first || k > expected.first && changed {
			if err := p.ask(expected, d, k); err != nil {
				return err
			}
		}
		if k == expected.last {
			break
		}
		if err := cancelled(p.System); err != nil {
			return err
		}
		step := p.Schedule[k]
		before := d.Nodes[step.Process].View()
		_, err = p.System.Apply(d, step)
		changed = d.Nodes[step.Process].View() != before || p.System.Model.Sees() != 0
	}
	return err
}

func (p *Playback) ask(expected expectation, d *spec.Description, position int) error {
	answer, err := expected.predicate(p.System.Views(d), p.Finding.Instance)
	if err == nil && answer != expected.answer {
		return fmt.Errorf("after step %d, %q answers otherwise on whole views, so its Anonymous or Fields is wrong",
			position, p.Claim.Name)
	}
	return err
}
