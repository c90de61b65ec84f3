package statespace

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"testing"

	"mcheck/internal/testkit/randmodel"
	"mcheck/internal/testkit/reference"
	"mcheck/spec"
	"mcheck/statespace/internal/prove"
)

var seeds = flag.Int("seeds", 500, "how many random models to compare with the reference search")

var firstSeed = flag.Uint64("first", 0, "the first of those seeds")

const testMaxQueue = 6

// A sample is a random model that the reference search finishes.
type sample struct {
	seed  uint64
	model *spec.Model
	ids   []int
	want  *reference.Result
	// partial tells that the model's queues have no bound, and that the reference has seen only
	// the runs in which they stay short. What those runs show stands, but they prove nothing.
	partial bool
}

var samples = map[uint64]*sample{}

func newSample(t *testing.T, seed uint64, maxStates int) *sample {
	s := &sample{seed: seed}
	s.model, s.ids = randmodel.New(seed)
	s.searchReference(t, maxStates, seed>>32 == randmodel.Endless>>32)
	return s
}

// searchReference fills in what is wanted. If that takes too much, it may be partial.
func (s *sample) searchReference(t *testing.T, maxStates int, mayBePartial bool) {
	search := func(model spec.Model) {
		system, err := spec.NewSystem(&model, s.ids)
		if err == nil {
			s.want, err = reference.Check(system, maxStates, testMaxQueue)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	search(*s.model)
	if !s.want.Complete && mayBePartial {
		bounded := *s.model
		bounded.Capacity = 2
		s.partial = true
		search(bounded)
	}
}

// eachSample stops when visit returns false.
func eachSample(t *testing.T, first uint64, count int, visit func(*sample) bool) {
	// Each model leaves much garbage and little else, so the usual pace of collection takes half the time.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	maxStates := 2000
	if first == randmodel.Long {
		maxStates = 6000
	}
	for seed := first + *firstSeed; seed < first+*firstSeed+uint64(count); seed++ {
		if samples[seed] == nil {
			samples[seed] = newSample(t, seed, maxStates)
		}
		if s := samples[seed]; s.want.Complete && !visit(s) {
			return
		}
	}
}

// eachKind is eachSample over all families of small models, with about count models in all.
func eachKind(t *testing.T, count int, visit func(*sample) bool) {
	shares := []struct {
		first   uint64
		percent int
	}{
		{randmodel.Blinking, 2}, {randmodel.Chatter, 1}, {randmodel.Lopsided, 2}, {randmodel.Endless, 15},
		{randmodel.Alike, 28}, {0, 28},
		{randmodel.Late, 10}, {randmodel.Featured, 12}, {randmodel.Crowd, 2},
		{randmodel.Assuming, 20}, {randmodel.Quorate, 12},
	}
	goOn := true
	for _, share := range shares {
		eachSample(t, share.first, count*share.percent/100, func(s *sample) bool {
			goOn = goOn && visit(s)
			return goOn
		})
	}
}

func (s *sample) check(t *testing.T, options Options) (*Result, error) {
	options.IDs = s.ids
	options.MaxQueue = testMaxQueue
	options.MaxStates = 20_000
	options.Workers = max(1, options.Workers)
	if options.Memory == 0 {
		options.Memory = 1 << 30
	}
	return Check(t.Context(), s.model, options)
}

// hasRun reports whether the reference has a run that violates a property, or reaches it.
func (s *sample) hasRun(claim spec.Property) bool {
	return s.want.Holds[claim.Name] == (claim.Form == spec.Reachable)
}

// strands reports whether the capacity strands a run that owes something.
func (s *sample) strands() bool {
	return slices.Contains(slices.Collect(maps.Values(s.want.Stranded)), true)
}

// wrongAnswer says which verdict or count of a check contradicts the reference.
func (s *sample) wrongAnswer(got *Result) error {
	for i, claim := range s.model.Claims() {
		verdict := got.Properties[i].Verdict
		opposite := map[bool]Verdict{true: Violated, false: Holds}[s.want.Holds[claim.Name]]
		switch {
		case verdict == Holds && s.want.MeetsBound[claim.Name]:
			return fmt.Errorf("%s holds, but a run that owes it meets a bound", claim.Name)
		case verdict != opposite:
		case s.partial && !s.hasRun(claim):
		case verdict == Violated && (s.want.Stranded[claim.Name] || claim.Form == spec.Always && s.strands()):
			// TestEveryViolationHasATrace replays what was found past the capacity.
		default:
			return fmt.Errorf("%s: got %s, against the reference", claim.Name, verdict)
		}
	}
	if got.Verdict == Holds && got.MaxMessages != nil && (got.Bounds != "") != s.want.Bounded {
		return fmt.Errorf("the bounds that were met are %q, against the reference", got.Bounds)
	}
	want := Messages(s.want.MaxMessages)
	if s.want.Unbounded {
		want = Unbounded
	}
	if !s.partial && got.MaxMessages != nil && *got.MaxMessages != want {
		return fmt.Errorf("MSGS: got %v, want %v", got.MaxMessages, want)
	}
	return nil
}

// hollow reports whether the reference finds that the capacity leaves out every run without
// faults, or every run with some fault on a send.
func (s *sample) hollow(got *Result) bool {
	unused := func(kind spec.FaultKind) bool {
		return !kind.Interrupts && *s.model.Of(kind.Fault) > 0 && !s.want.Faults[kind.Fault]
	}
	mayFail := got.MetCapacity && !prove.AllReliable(s.model.Roles)
	return !s.want.AdmissibleWithoutFaults && (got.MetCapacity || !s.want.Bounded) || mayFail && slices.ContainsFunc(spec.FaultKinds[:], unused)
}

// disagrees says how a check departs from the reference. Whatever it leaves open needs a
// reason that the reference bears out.
func (s *sample) disagrees(got *Result, options Options) error {
	if got.AuditMismatch != "" {
		return fmt.Errorf("the audit finds that a run %s", got.AuditMismatch)
	}
	if err := s.wrongAnswer(got); err != nil || s.partial {
		return err
	}
	hollow := s.hollow(got)
	var limit Limit
	if got.Limit != nil {
		limit = *got.Limit
	}
	stranded := limit.Cause == UndecidedPastCapacity && s.want.Stranded[limit.Property]
	stranded = stranded || limit.Cause == UndecidedAtBound && s.want.MeetsBound[limit.Property]
	// The reference takes a loop of silent rules for work, where a check leaves rest undecided.
	loops := limit.Cause == RuleLoop && s.model.Sees()&spec.SeesRest != 0
	explained := loops || stranded || hollow && (limit.Cause == NoAdmissibleRun || limit.Cause == FaultUnused)
	if got.Limit != nil && !explained {
		return fmt.Errorf("incomplete: %w", got.Limit)
	}
	if got.Verdict == Violated && !options.KeepGoing {
		return nil
	}
	for i, claim := range s.model.Claims() {
		mayBeOpen := !s.hasRun(claim) && (hollow || stranded && (s.want.Stranded[claim.Name] || s.want.MeetsBound[claim.Name]))
		// A check names one limit, and a bound goes first.
		mayBeOpen = mayBeOpen || (loops || limit.Cause == UndecidedAtBound) && claim.Sees&spec.SeesRest != 0
		if got.Properties[i].Verdict == Unknown && !mayBeOpen {
			return fmt.Errorf("%s is unknown, but the reference decides it", claim.Name)
		}
		if got.Properties[i].Verdict == Holds && hollow && !s.hasRun(claim) {
			return fmt.Errorf("%s holds, but the capacity leaves out too much", claim.Name)
		}
	}
	countsMessages := !options.SafetyOnly && len(options.Properties) == 0 || options.Witness
	if countsMessages && got.MaxMessages == nil && !hollow {
		return errors.New("MSGS is missing")
	}
	if options.NoReduce && (got.States != s.want.States || got.Transitions != s.want.Transitions) {
		return fmt.Errorf("got %d states and %d transitions, want %d and %d",
			got.States, got.Transitions, s.want.States, s.want.Transitions)
	}
	return nil
}

// ways lists the checks to compare for a sample. Each property alone sees the least, and so
// is reduced the most.
func (s *sample) ways() map[string]Options {
	without := Reductions()[s.seed%uint64(len(Reductions()))]
	ways := map[string]Options{
		"reduced":                   {KeepGoing: true, Witness: true},
		"to the first fault":        {},
		"safety":                    {KeepGoing: true, SafetyOnly: true},
		"stepwise":                  {KeepGoing: true, Witness: true, waivers: prove.Waivers{Stepwise: true}},
		"short walks":               {KeepGoing: true, Witness: true, waivers: prove.Waivers{Walk: 2, Scout: true, KeptBytes: 1000}},
		"without " + without:        {KeepGoing: true, Without: []string{without}},
		"safety without " + without: {KeepGoing: true, SafetyOnly: true, Without: []string{without}},
		"MSGS":                      {KeepGoing: true, Witness: true, Properties: []string{spec.Assertions}},
	}
	if s.model.Hide != nil {
		for _, property := range s.model.Properties {
			ways["only "+property.Name] = Options{Properties: []string{property.Name}}
		}
	}
	return ways
}

func TestEngineAgreesWithReference(t *testing.T) {
	compared, symmetric := 0, 0
	eachKind(t, *seeds, func(s *sample) bool {
		ways := s.ways()
		if !s.partial {
			ways["literal"] = Options{KeepGoing: true, NoReduce: true, Witness: true}
		}
		proved := map[string][]bool{}
		for name, options := range ways {
			got, err := s.check(t, options)
			if err == nil {
				err = s.disagrees(got, options)
			}
			if err != nil {
				t.Fatalf("%s, seed %d: %v\n%s", name, s.seed, err, randmodel.Describe(s.seed))
			}
			if name == "reduced" && len(got.Interchangeable) > 0 {
				symmetric++
			}
			for i, claim := range s.model.Claims() {
				proved[name] = append(proved[name], claim.Form.IsLiveness() && got.Properties[i].Verdict == Holds)
			}
		}
		if !s.partial && !slices.Equal(proved["reduced"], proved["literal"]) {
			t.Fatalf("seed %d: the ways prove different liveness: %v\n%s", s.seed, proved, randmodel.Describe(s.seed))
		}
		compared++
		return true
	})
	t.Logf("compared %d models, %d of them with symmetry", compared, symmetric)
	if 2*compared < *seeds || 20*symmetric < *seeds {
		t.Errorf("only %d models were compared, and %d with symmetry", compared, symmetric)
	}
}

func TestAMetCapacityIsNoExcuseForAnOpenVerdict(t *testing.T) {
	s, options := loadWitness(t, "junk-before-work"), Options{KeepGoing: true}
	got, err := s.check(t, options)
	if err != nil || !got.Bounded || s.disagrees(got, options) != nil {
		t.Fatalf("got %+v, %v", got, err)
	}
	for i := range got.Properties {
		for _, cause := range []Cause{NoAdmissibleRun, FaultUnused, UndecidedPastCapacity, TooManyStates} {
			open := *got
			open.Limit = &Limit{Cause: cause, Property: got.Properties[i].Name}
			open.Properties = slices.Clone(got.Properties)
			open.Properties[i].Verdict = Unknown
			if s.disagrees(&open, options) == nil {
				t.Errorf("%s may be left open for the cause %q", got.Properties[i].Name, cause)
			}
		}
	}
}

func TestLongSearchesAgreeWithReferenceWhenSpilled(t *testing.T) {
	spilled := 0
	eachSample(t, randmodel.Long, *seeds/250, func(s *sample) bool {
		for _, literal := range []bool{true, false} {
			options := Options{NoReduce: literal, KeepGoing: true, Witness: true, Workers: 1}
			want, err := s.check(t, options)
			options.Workers, options.Memory = 3, 64<<10
			got, otherErr := s.check(t, options)
			if err = errors.Join(err, otherErr); err == nil {
				err = s.disagrees(got, options)
			}
			if err != nil {
				t.Fatalf("seed %d, literal %v: %v", s.seed, literal, err)
			}
			if got.Spilled {
				spilled, got.Spilled = spilled+1, false
			}
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, literal %v: got %+v, and with one worker and memory to spare %+v", s.seed, literal,
					got, want)
			}
		}
		return true
	})
	if spilled == 0 {
		t.Error("no search spilled")
	}
}

// Check replays a trace before it returns one, so it is enough to ask for each.
func TestEveryViolationHasATrace(t *testing.T) {
	eachKind(t, *seeds/3, func(s *sample) bool {
		if s.partial {
			return true
		}
		for _, property := range s.model.Claims() {
			hasTrace := s.hasRun(property)
			if !hasTrace && s.model.Capacity == 0 {
				continue
			}
			for _, literal := range []bool{true, false} {
				got, err := s.check(t, Options{Properties: []string{property.Name}, NoReduce: literal})
				if err == nil && got.Trace != nil && got.Trace.Property == spec.Assertions && property.Form == spec.Reachable {
					continue // A failed process is shown in place of the example.
				}
				if err != nil || hasTrace && (got.Trace == nil || got.Trace.Property != property.Name) {
					t.Fatalf("seed %d, %s, literal %v: got %+v, %v", s.seed, property.Name, literal, got, err)
				}
				refuted := got.Verdict == Violated && got.Trace != nil && got.Trace.Property == property.Name
				if !hasTrace && property.Form.IsLiveness() && refuted && got.Trace.Capacity != 0 {
					t.Fatalf("seed %d, %s: a run within the capacity violates it", s.seed, property.Name)
				}
				want, safety := s.want.Shortest[property.Name]
				if literal && safety && len(got.Trace.Schedule) != want {
					t.Fatalf("seed %d, %s: the trace has %d steps, and the shortest %d",
						s.seed, property.Name, len(got.Trace.Schedule), want)
				}
			}
		}
		return true
	})
}

func TestResultsDoNotDependOnWorkers(t *testing.T) {
	eachKind(t, *seeds/3, func(s *sample) bool {
		if s.partial {
			return true // What a limit cuts short may depend on timing.
		}
		options := Options{NoReduce: s.seed%4 == 0, KeepGoing: s.seed%3 == 0, Witness: true, Workers: 1}
		one, err := s.check(t, options)
		options.Workers = 5
		five, otherErr := s.check(t, options)
		if err != nil || otherErr != nil || !reflect.DeepEqual(one, five) {
			t.Fatalf("seed %d: one worker gives %+v, %v; five give %+v, %v", s.seed, one, err, five, otherErr)
		}
		return true
	})
}

// The searches drop messages and take reductions back, before and after a checkpoint.
func TestReducedSearchesAgreeWithReferenceWhenResumed(t *testing.T) {
	t.Setenv(intervalVariable, "1h")
	resume := func(s *sample) bool {
		model := *s.model
		model.Source.Files = map[string]string{"seed": fmt.Sprint(s.seed)}
		options := Options{IDs: s.ids, KeepGoing: true, MaxQueue: testMaxQueue, Store: t.TempDir()}
		var got *Result
		for _, options.MaxStates = range []int64{3, 12, 0} {
			var err error
			if got, err = Check(t.Context(), &model, options); err != nil {
				t.Fatalf("seed %d: %v", s.seed, err)
			}
		}
		if err := s.disagrees(got, options); err != nil {
			t.Fatalf("seed %d: %v", s.seed, err)
		}
		options.Store = ""
		if fresh, err := Check(t.Context(), &model, options); err != nil || fresh.States != got.States {
			t.Fatalf("seed %d: resumed, it has %d states; in one go, %+v, %v", s.seed, got.States, fresh, err)
		}
		return true
	}
	for _, first := range []uint64{randmodel.Late, randmodel.Alike, randmodel.Featured, randmodel.Quorate} {
		eachSample(t, first, *seeds/125, resume)
	}
}
