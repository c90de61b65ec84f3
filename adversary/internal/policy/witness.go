package policy

import (
	"errors"
	"slices"

	"mcheck/internal/run"
	"mcheck/spec"
	"mcheck/spec/trace"
	"mcheck/statespace"
)

// Replaying is the last phase of either mode, in which a [Witness] is made and replayed.
const Replaying = "replaying"

// ErrAssumptions is the error for a model that needs steps which a policy does not take.
var ErrAssumptions = errors.New("the adversary handles lossy links, Byzantine roles and heard only by checking " +
	"every state, which has given no answer here; try fewer processes or a greater effort")

// A Witness is a literal schedule that has yet to be replayed.
type Witness struct {
	// Trace's Property is the one that the run violates, if any. It is nil if the
	// witness is [Unfinished].
	Trace *trace.Trace
	IDs   []int
	Sent  int
	End   run.End
	// Spun is [Policy.Spun], and MetCapacity is [Policy.MetCapacity].
	Spun, MetCapacity bool
}

// Unfinished returns the witness of a run that there was no time to write out.
func Unfinished(ids []int, sent int) *Witness {
	return &Witness{IDs: ids, Sent: sent, End: run.Interrupted}
}

// Log returns the steps that the run has recorded, and keeps none of them.
func (s *Policy) Log() []run.Entry {
	log := s.runner.Log
	s.runner.Log = nil
	return log
}

// Witness returns a Literal run of the model, which ended so. The run cannot go on afterwards.
func (s *Policy) Witness(model *spec.Model, end run.End) (*Witness, error) {
	r := s.runner
	for _, node := range r.Nodes {
		if slices.ContainsFunc(node.State.Action.Rules, spec.Rule.NeedsMail) {
			return nil, ErrAssumptions
		}
	}
	var property string
	var loop *int
	if s.Leaderless(end) {
		property = spec.EventuallyElected
		loop = new(r.WaitForEver())
	}
	if r.Violated != nil {
		property = r.Violated.Name
		loop = nil
	}
	t := s.trace(model, property)
	t.Loop = loop
	return &Witness{Trace: t, IDs: t.IDs, Sent: s.Sent(), End: end, Spun: s.Spun, MetCapacity: r.MetCapacity}, r.Err
}

// WithCause adds a Literal run of the model to the error that ended it, if that came from a
// predicate. The trace has yet to be replayed.
func (s *Policy) WithCause(model *spec.Model, err error) error {
	property := s.runner.Judge.Erring()
	if property == "" {
		return err
	}
	cause := s.trace(model, property)
	cause.Error = true
	return &statespace.PredicateError{Err: err, Trace: cause}
}

// trace returns the steps of a Literal run, and keeps none of them.
func (s *Policy) trace(model *spec.Model, property string) *trace.Trace {
	t := trace.Empty(model, s.runner.System.IDs)
	t.Property = property
	t.Schedule = make(spec.Schedule, len(s.runner.Log))
	for i, entry := range s.Log() {
		t.Schedule[i] = spec.Step{Process: int(entry.Process), N: int(entry.N), Delays: s.Delays.OfCopies(i)}
		if entry.Kind == spec.Send && t.Schedule[i].Delays == nil {
			t.Schedule[i].N = s.Delays.Shared(i)
		}
	}
	return t
}

// ErrForced is the error for a log in which a try misses a message that the delay
// mode does not let it miss.
var ErrForced = errors.New("a message cannot be held back")

// Follow takes the steps of another run's log, whose process 0 is offset here,
// up to the first violation. It ignores the capacity.
func (s *Policy) Follow(log []run.Entry, offset int) error {
	for i := 0; i < len(log) && !s.runner.Halted(); i++ {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		s.runner.MakeRoom()
		if err := s.follow(&log[i], int(log[i].Process)+offset); err != nil {
			return err
		}
		s.agenda = s.agenda[:0]
	}
	return s.runner.Err
}

func (s *Policy) follow(entry *run.Entry, p int) error {
	node := &s.runner.Nodes[p]
	allowed := true
	switch action := &node.State.Action; {
	case action.Kind == spec.Send:
		s.send(p)
	case entry.Message == spec.None:
		allowed = s.pass(p, int(entry.N))
	default:
		at := slices.IndexFunc(node.Queues[action.Ports[entry.N]], func(packet run.Packet) bool {
			return s.runner.Table.Message(packet.Message) == entry.Message
		})
		if at < 0 {
			return spec.ErrImpossible
		}
		allowed = s.try(p, int(entry.N), at)
	}
	if !allowed {
		return ErrForced
	}
	return nil
}
