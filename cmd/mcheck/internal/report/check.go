package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mcheck/internal/text/words"
	"mcheck/spec"
	"mcheck/statespace"
)

// A Check is a finished check with what it was asked.
type Check struct {
	Style   Style
	Model   *spec.Model
	Options statespace.Options
	// Result has been through [ForUsers].
	Result  *statespace.Result
	Elapsed time.Duration
}

// Text reports the check, after the steps of its trace. The verdict comes last, where a terminal leaves it in view.
func (c Check) Text(steps string) string {
	p := &page{Style: c.Style}
	r := c.Result
	p.steps(steps)
	p.heading(c.Model, r.N)
	p.properties(r.Properties, 10, yellow)
	p.row("Covered", "%s", c.coverage())
	if r.FailingArrangements > 0 && r.Arrangements > 1 {
		p.row("Failing", "%s of %s searched; the first has ids %s",
			words.Number(r.FailingArrangements), words.Count(r.Arrangements, c.unit()), abridged(r.FailingIDs))
	}
	c.messages(p)
	c.effort(p)
	if r.Verdict == statespace.Violated && r.Reason != "" {
		p.rows("Stopped", []string{r.Reason})
	}
	p.rows("Advice", r.Advice)
	p.rows(warningLabel, r.Warnings)
	p.verdict(r.Verdict, c.conclusion())
	return p.String()
}

// unit is what one arrangement is called. Only up to rotation is it a ring.
func (c Check) unit() string {
	if c.Model.Topology == spec.Ring && c.Result.Coverage != statespace.Every {
		return "ring"
	}
	return "arrangement"
}

// scope names the arrangements that a finished check speaks for.
func (c Check) scope() string {
	switch r := c.Result; {
	case r.Coverage == statespace.Given:
		return "ids " + abridged(c.Options.IDs)
	case r.Arrangements == 1:
		return "the only " + c.unit()
	case r.Arrangements == 2:
		return "both " + c.unit() + "s"
	default:
		return "all " + words.Count(r.Arrangements, c.unit())
	}
}

// ground names the processes and the ids that a pass speaks for.
func (c Check) ground() string {
	switch r := c.Result; {
	case r.Coverage == statespace.Given:
		return "on " + c.scope()
	case !r.ReadsIDs:
		return "for " + words.Count(r.N, "process")
	}
	return fmt.Sprintf("on %s of the ids 1..%d", c.scope(), c.Result.N)
}

func (c Check) coverage() string {
	r := c.Result
	ids := fmt.Sprintf("of the ids 1..%d", r.N)
	switch {
	case r.Coverage == statespace.Given && r.Verdict == statespace.Incomplete && len(r.Caveats) == 0:
		return "only part of the " + c.unit() + " with " + c.scope()
	case r.Coverage == statespace.Given:
		return "only the " + c.unit() + " with " + c.scope()
	case r.Coverage == statespace.Anonymous:
		return "every arrangement, by one search: the model reads no id"
	case r.Coverage == statespace.Rotations:
		return c.scope() + " " + ids + ", up to rotation"
	case r.Coverage == statespace.Every:
		return c.scope() + " " + ids
	case r.OneSearch && r.N == 1:
		return "part of the only " + c.unit()
	case r.OneSearch:
		return "part of one search, which so far stands for every " + c.unit()
	case r.Verdict == statespace.Violated && !c.Options.KeepGoing:
		return c.unit() + "s " + ids + " up to the first failure; --keep-going covers the rest"
	}
	last := "the first"
	if r.Arrangements > 1 {
		last = c.unit() + " " + words.Number(r.Arrangements)
	}
	return fmt.Sprintf("not all %ss %s: the check stopped in %s", c.unit(), ids, last)
}

func (c Check) messages(p *page) {
	r := c.Result
	switch {
	case r.MaxMessages == nil:
	case r.MinMessages == nil || r.Arrangements == 1:
		p.row("Messages", "%s", c.atMost(*r.MaxMessages))
	case *r.MinMessages == *r.MaxMessages:
		p.row("Messages", "%s, whatever the %s", c.atMost(*r.MaxMessages), c.unit())
	default:
		p.row("Messages", "worst %s: %s (ids %s)", c.unit(), c.atMost(*r.MaxMessages), words.IDs(r.WorstIDs))
		p.row("", "best %s:  %s (ids %s)", c.unit(), c.atMost(*r.MinMessages), words.IDs(r.BestIDs))
		p.histogram(r.Distribution, c.unit())
	}
}

func (c Check) atMost(messages statespace.Messages) string {
	if messages == statespace.Unbounded {
		return "unbounded"
	}
	text := "at most " + words.Number(messages)
	if messages == 0 {
		text = "none"
	}
	return text + c.within()
}

// within is the phrase for what has left out runs, with a space before it. It is empty if nothing has.
func (c Check) within() string {
	var limits []string
	if c.Result.MetCapacity {
		limits = append(limits, "the capacity")
	}
	if c.Result.Bounds != "" {
		limits = append(limits, c.Result.Bounds.String())
	}
	if limits == nil {
		return ""
	}
	return " within " + words.And(limits)
}

func (p *page) histogram(tallies []statespace.Tally, unit string) {
	const longestBar = 30
	var most int64
	for _, tally := range tallies {
		most = max(most, tally.Arrangements)
	}
	width := max(len(unit)+1, len(words.Number(most)))
	p.line("%*s  %*s", labelWidth+9, "messages", width, unit+"s")
	for _, tally := range tallies {
		bar := tally.Arrangements
		if most > longestBar {
			bar = max(1, bar*longestBar/most)
		}
		drawn := p.paint(faint, strings.Repeat("#", int(bar)))
		p.line("%*s  %*s  %s", labelWidth+9, tally.Messages, width, words.Number(tally.Arrangements), drawn)
	}
}

func (c Check) conclusion() string {
	r := c.Result
	switch r.Verdict {
	case statespace.Holds:
		return c.proved() + c.worst()
	case statespace.Violated:
		return c.refuted()
	}
	conclusion := strings.TrimSuffix(spec.Printable(r.Reason), ".") + "."
	if r.Limit == nil || !r.Limit.OfCapacity() {
		conclusion += c.capacityMet()
	}
	conclusion += " This is not a pass."
	if c.Options.Store != "" && len(r.Caveats) == 0 {
		conclusion += "\nThe search is kept in " + Command(c.Options.Store) + "; the same --store resumes it."
	}
	return conclusion
}

// capacityMet is the sentence that follows a verdict if the capacity left out runs.
func (c Check) capacityMet() string {
	if !c.Result.MetCapacity {
		return ""
	}
	return fmt.Sprintf(" The capacity of %d was met, so some runs were left out.", c.Result.Capacity)
}

func (c Check) refuted() string {
	r := c.Result
	failed := c.judged(statespace.Violated)
	sentence := words.And(failed) + " " + verb(len(failed), "fail") + c.failingIDs() + "." + c.capacityMet()
	if r.Trace == nil {
		sentence += "\nThere is no run to show: " + c.NoTrace() + "."
	}
	return sentence
}

// failingIDs says on which ids the check failed, unless they played no part.
func (c Check) failingIDs() string {
	r := c.Result
	ids := "ids " + abridged(r.FailingIDs)
	switch {
	case r.FailingArrangements > 1:
		return " on " + words.Count(r.FailingArrangements, c.unit()) + ", the first with " + ids
	case r.OneSearch && len(c.Options.IDs) == 0 && c.Model.Reads()&spec.ReadsID == 0:
		return ""
	}
	return " on " + ids
}

func (c Check) proved() string {
	held := c.judged(statespace.Holds)
	// Every model has assertions, so they are named only when they stand alone.
	declared := slices.DeleteFunc(slices.Clone(held), func(name string) bool { return name == spec.Assertions })
	claim := words.And(declared) + " " + verb(len(declared), "hold")
	switch {
	case len(declared) == 0:
		claim = "all assertions hold"
	case len(declared) > 3:
		claim = fmt.Sprintf("%d properties hold", len(held))
	}
	if bounds := c.Result.Bounds; bounds != "" {
		claim += " within " + bounds.String() + ","
	}
	sentence := claim + " " + c.ground() + ", with " + faults(c.Model) + "." + c.capacityMet()
	if skipped := c.judged(statespace.Skipped); len(skipped) > 0 {
		sentence += "\nNot checked: " + words.And(skipped) + "."
	}
	return sentence
}

func (c Check) worst() string {
	r := c.Result
	switch {
	case r.MaxMessages == nil:
		return ""
	case *r.MaxMessages == statespace.Unbounded:
		return "\nA run can send messages without end."
	}
	messages := words.Count(*r.MaxMessages, "message")
	switch {
	case r.Bounded:
		return "\nThe worst run" + c.within() + " sends " + messages + "; others may send more."
	case r.Arrangements > 1:
		return "\nThe worst sends " + messages + "."
	}
	return "\nThe worst run sends " + messages + "."
}

// judged names the properties with a verdict.
func (c Check) judged(verdict statespace.Verdict) []string {
	var names []string
	for _, property := range c.Result.Properties {
		if property.Verdict == verdict {
			names = append(names, spec.Printable(property.Name))
		}
	}
	return names
}

// verb agrees with a number of subjects.
func verb(subjects int, plural string) string {
	if subjects == 1 {
		return plural + "s"
	}
	return plural
}

// NoTrace says why the check has no trace.
func (c Check) NoTrace() string {
	switch c.Result.Verdict {
	case statespace.Holds:
		return "there is no counterexample"
	case statespace.Violated:
		if c.unreachable() {
			return "no run" + c.within() + " reaches the state that the property asks for"
		}
		return "the counterexample could not be replayed within the limits"
	}
	return "the check ended before it had a counterexample"
}

// unreachable reports whether a reachable property is violated.
func (c Check) unreachable() bool {
	return slices.ContainsFunc(c.Model.Properties, func(p spec.Property) bool {
		violated := statespace.PropertyResult{Name: p.Name, Verdict: statespace.Violated}
		return p.Form == spec.Reachable && slices.Contains(c.Result.Properties, violated)
	})
}

// NoWitness says why the check has no witness.
func (c Check) NoWitness() string {
	if c.Result.Verdict == statespace.Violated && !c.Options.KeepGoing {
		return "the violation ended the check before messages were counted; --keep-going counts them"
	}
	if c.Result.MaxMessages != nil {
		return "the witness could not be made within the limits"
	}
	return "the check ended before messages were counted"
}
