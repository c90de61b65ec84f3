package statespace

import (
	"maps"
	"slices"

	"mcheck/internal/text/words"
	"mcheck/spec"
	"mcheck/statespace/internal/prove"
)

// A Caveat is a way in which a pass may say less than it seems to.
type Caveat struct {
	Kind CaveatKind
	// Subjects are the properties, places or messages that it is about.
	Subjects []string
}

// CaveatKind is a kind of [Caveat].
type CaveatKind int

// The kinds of caveat.
const (
	// NoProperties means that the model declares none.
	NoProperties CaveatKind = iota
	// PremiseNeverTrue names a leads_to property that holds vacuously.
	PremiseNeverTrue
	// TrueAtStart names an eventually property that the initial state fulfils.
	TrueAtStart
	// MixedEndings means that some runs end with all processes returned, and
	// others with processes that wait for ever.
	MixedEndings
	// LinesUnreached lists the stretches of [Result.Lines] that no run reaches.
	LinesUnreached
	// MessagesUnreceived lists the messages that are sent and never received.
	MessagesUnreceived
	// AllReliable means that there is a fault budget, and no process that a fault may strike.
	AllReliable
	// BudgetUnused names a fault budget that has nothing to strike, although some process is not reliable.
	BudgetUnused
	// IDsMatter has ids on which the model acts differently than on 1..N in the same order.
	IDsMatter
	// LinesUnknown means that the search comes from a store that did not record which lines ran.
	LinesUnknown
	// NothingLossy means that the links are lossy, and that no role sends over such a link.
	NothingLossy
	// Misspelt has the place, the word and the like word of a [spec.Misspelling].
	Misspelt
)

// cover finds the lines that the runs reach, once every state has been explored. It
// returns the ids of [IDsMatter], if it finds any.
func (c *checker) cover(r *Result) (differing []int) {
	t := c.totals
	if !t.Finished || r.Coverage == Partial {
		return nil
	}
	if t.Reach != nil {
		r.Lines = c.model.Lines(t.Reach.Ran)
	}
	// Code in Go could panic on ids that it was never meant for.
	idsReachGo := c.model.Points == nil || c.plan.Any(func(p spec.Property) bool { return p.ReadsIDs() && !p.BuiltIn() })
	spread := r.Verdict == Holds && r.ReadsIDs && r.Coverage != Given && !idsReachGo
	doubted := r.Reduced && len(r.Lines.Gaps()) > 0
	if !spread && !doubted {
		return nil
	}
	found := c.sample(c.tracing, spread)
	if doubted {
		r.Lines = c.model.Lines(t.Reach.Ran.Union(found.ran))
	}
	return found.differing
}

func (c *checker) caveats(lines spec.Lines, differing []int) []Caveat {
	t := c.totals
	var caveats []Caveat
	add := func(kind CaveatKind, subjects ...string) {
		caveats = append(caveats, Caveat{Kind: kind, Subjects: subjects})
	}
	if len(c.model.Properties) == 0 {
		add(NoProperties)
	}
	if c.model.Misspellings != nil {
		for _, m := range c.model.Misspellings() {
			add(Misspelt, m.String(), m.Word, m.Meant)
		}
	}
	allReliable := prove.AllReliable(c.model.Roles)
	if c.model.Faults != (spec.Faults{}) && allReliable {
		add(AllReliable)
	}
	if c.model.Lossy && allReliable {
		add(NothingLossy)
	}
	for _, kind := range spec.FaultKinds {
		if *c.model.Of(kind.Fault) > 0 && !allReliable && t.Reach != nil && t.Reach.Exposed&(1<<kind.Fault) == 0 {
			add(BudgetUnused, kind.Budget)
		}
	}
	if differing != nil {
		add(IDsMatter, words.IDs(differing))
	}
	for i, claim := range c.plan.Claims {
		switch {
		case claim.Skipped():
		case claim.Form == spec.LeadsTo && !t.EverTrue[i]:
			add(PremiseNeverTrue, claim.Name)
		case claim.Form == spec.Eventually && t.TrueAtStart[i]:
			add(TrueAtStart, claim.Name)
		}
	}
	if t.EndsReturned && t.EndsWaiting {
		add(MixedEndings)
	}
	// Only a whole search shows that something never happens.
	if !t.Finished {
		return caveats
	}
	if t.Reach == nil {
		add(LinesUnknown)
	}
	if gaps := lines.Gaps(); len(gaps) > 0 {
		add(LinesUnreached, gaps...)
	}
	if unreceived := t.unreceived(); len(unreceived) > 0 {
		add(MessagesUnreceived, unreceived...)
	}
	return caveats
}

// mostMessages bounds the distinct messages that are followed.
const mostMessages = 20_000

// runsSeen is what the searches have seen that may call for a caveat.
type runsSeen struct {
	// EverTrue goes with the claims, and tells whether P was true in some state.
	EverTrue []bool `json:"premises"`
	// TrueAtStart goes with the claims, and tells whether P was true in every initial state.
	TrueAtStart []bool `json:"true_at_start"`

	// ProcessFailed is set only in the store of an earlier revision.
	ProcessFailed bool `json:"process_failed,omitempty"`
	EndsReturned  bool `json:"ends_returned,omitempty"`
	EndsWaiting   bool `json:"ends_waiting,omitempty"`

	// Received tells of each message sent, as it is shown, whether it was received.
	Received        map[string]bool `json:"received"`
	TooManyMessages bool            `json:"too_many_messages"`
	// knownReceived saves showing a message again.
	knownReceived map[spec.Message]bool
}

func newRunsSeen(claims int) runsSeen {
	return runsSeen{
		EverTrue:      make([]bool, claims),
		TrueAtStart:   slices.Repeat([]bool{true}, claims),
		Received:      map[string]bool{},
		knownReceived: map[spec.Message]bool{},
	}
}

func (s *runsSeen) addRuns(out *prove.Outcome, inspector spec.Inspector) {
	for i, claim := range out.Claims {
		s.EverTrue[i] = s.EverTrue[i] || claim.EverTrue
		s.TrueAtStart[i] = s.TrueAtStart[i] && claim.TrueAtStart
	}
	s.EndsReturned = s.EndsReturned || out.EndsReturned
	s.EndsWaiting = s.EndsWaiting || out.EndsWaiting

	if s.TooManyMessages || max(len(out.Received), len(s.Received)) > mostMessages {
		s.TooManyMessages = true
		s.Received = nil
		return
	}
	if s.Received == nil {
		s.Received = map[string]bool{}
	}
	for message, received := range out.Received {
		if message == spec.Crashed || s.knownReceived[message] {
			continue
		}
		shown := spec.Printable(inspector.Message(message).String())
		s.Received[shown] = s.Received[shown] || received
		s.knownReceived[message] = received
	}
}

func (s *runsSeen) unreceived() []string {
	all := slices.Sorted(maps.Keys(s.Received))
	return slices.DeleteFunc(all, func(shown string) bool { return s.Received[shown] })
}
