package replay

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"mcheck/internal/testkit/randmodel"
	"mcheck/spec"
)

// A randomWalk is a path under the model's delay mode, with all that it met.
type randomWalk struct {
	system *spec.System
	steps  []spec.Transition
	states []*spec.Description
	loop   int // len(steps) if there is none
}

func (w randomWalk) run() spec.Run {
	var moves []spec.Move
	for _, step := range w.steps {
		moves = append(moves, step.Move)
	}
	return spec.Run{Prefix: moves[:w.loop], Loop: moves[w.loop:]}
}

// eachRandomWalk visits a finite walk and a lasso of each random model in each mode.
func eachRandomWalk(t *testing.T, seeds uint64, visit func(t *testing.T, w randomWalk)) {
	for _, mode := range []spec.Delay{spec.Any, spec.FIFO, spec.UpTo(0), spec.UpTo(2)} {
		t.Run("delay "+mode.String(), func(t *testing.T) {
			for seed := range seeds {
				model, ids := randmodel.New(seed)
				if seed%5 == 0 {
					model, ids = chatterModel(seed), []int{1, 2}
				}
				model.Delay = mode
				for _, w := range randomWalks(t, newSystem(t, model, ids...), seed) {
					visit(t, w)
					if t.Failed() {
						t.Fatalf("seed %d, run %+v\n%s", seed, w.run(), randmodel.Describe(seed))
					}
				}
			}
		})
	}
}

// chatter sends and polls for ever, so its loops have messages in flight all
// the way round, which few random models do.
type chatter struct{ talks bool }

func chatterModel(seed uint64) *spec.Model {
	return &spec.Model{
		Name: "chatter", Settings: spec.Settings{Topology: spec.Custom, Capacity: 2 + int(seed%3)},
		Process: func(self spec.Self) spec.Process { return chatter{self.Index == 0} },
		Connect: func(int) ([]spec.Connection, error) {
			return []spec.Connection{{Receiver: 1}, {Receiver: 1, Out: spec.Port{Number: int(seed % 2)}}}, nil
		},
	}
}

func (c chatter) Start() (spec.State, error) { return c.Next(spec.State{}, spec.Input{}) }

func (c chatter) Next(from spec.State, input spec.Input) (spec.State, error) {
	if !c.talks {
		return spec.State{Action: spec.Action{Kind: spec.Receive, Ports: []int{0}}}, nil
	}
	if from.Action.Kind != spec.Choose {
		return spec.State{Action: spec.Action{Kind: spec.Choose, Options: 2}}, nil
	}
	next := "ab"[input.Choice:][:1]
	return spec.State{Key: next, Action: spec.Action{Kind: spec.Send, Port: spec.All, Message: spec.Message(next)}}, nil
}

func randomWalks(t *testing.T, system *spec.System, seed uint64) []randomWalk {
	random := rand.New(rand.NewPCG(seed, 7))
	w := randomWalk{system: system, states: []*spec.Description{must(system.Initial())}}
	visits := map[string][]int{w.states[0].Key(): {0}}
	lasso := w
	for length := 5 + random.IntN(80); len(w.steps) < length; {
		next, err := system.Successors(w.states[len(w.steps)])
		if err != nil {
			t.Fatal(err)
		}
		if len(next) == 0 {
			break
		}
		step := next[random.IntN(len(next))]
		if step.Move.Faults() != nil { // or most budgets would be spent at once
			step = next[random.IntN(len(next))]
		}
		w.steps, w.states = append(w.steps, step), append(w.states, step.To)
		key := step.To.Key()
		// Loops that send are the hard ones.
		if earlier := visits[key]; earlier != nil {
			w.loop = earlier[random.IntN(len(earlier))]
			if min(2, w.sendsInLoop()) >= min(2, lasso.sendsInLoop()) {
				lasso = w
			}
		}
		visits[key] = append(visits[key], len(w.steps))
	}
	w.loop = len(w.steps)
	if len(lasso.steps) == 0 {
		return []randomWalk{w}
	}
	return []randomWalk{w, lasso}
}

func (w randomWalk) sendsInLoop() (sends int) {
	for _, step := range w.steps[w.loop:] {
		sends += len(step.Event.Queued)
	}
	return sends
}

// admissible applies the three rules through the labels of spec.
func (w randomWalk) admissible() bool {
	stepped, granted := map[int]bool{}, map[spec.Duty]bool{}
	var requests []spec.Duty
	for _, step := range w.steps[w.loop:] {
		stepped[step.Move.Process], requests = true, append(requests, step.Requests...)
		for _, duty := range step.Grants {
			granted[duty] = true
		}
	}
	for p, node := range w.states[w.loop].Nodes {
		if !stepped[p] && (!node.Stopped() || node.Notices > 0) {
			return false
		}
	}
	return !slices.ContainsFunc(requests, func(duty spec.Duty) bool { return !granted[duty] })
}

// shows judges a claim straight from its definition.
func (w randomWalk) shows(claim spec.Property) bool {
	if claim.Form.IsLiveness() && !w.admissible() {
		return false
	}
	for i := range claim.Instances(len(w.system.IDs)) {
		from := func(start int, predicate spec.Predicate, want bool) bool {
			return slices.ContainsFunc(w.states[start:], func(d *spec.Description) bool {
				return must(predicate(w.system.Views(d), i)) == want
			})
		}
		shown := false
		switch claim.Form {
		case spec.Always:
			shown = from(0, claim.P, false)
		case spec.Reachable:
			shown = from(0, claim.P, true)
		case spec.Eventually:
			shown = !from(0, claim.P, true)
		case spec.EventuallyAlways:
			shown = from(w.loop, claim.P, false)
		case spec.LeadsTo:
			for k, d := range w.states {
				shown = shown || must(claim.P(w.system.Views(d), i)) && !from(min(k, w.loop), claim.Q, true)
			}
		}
		if shown {
			return true
		}
	}
	return false
}

func TestLiteralScheduleDoesWhatTheRunDid(t *testing.T) {
	met := map[string]int{}
	eachRandomWalk(t, 600, func(t *testing.T, w randomWalk) {
		trace, err := FromRun(w.system, w.run(), Goal{})
		if err != nil {
			t.Error(err)
			return
		}
		round := len(w.steps) - w.loop
		if len(trace.Schedule) < len(w.steps) || round > 0 && w.admissible() && trace.Loop == nil {
			t.Errorf("the trace is %+v", trace)
		}
		d := must(w.system.Initial())
		for k, step := range trace.Schedule {
			if k >= len(w.steps) {
				k = w.loop + (k-w.loop)%round
			}
			event, want := must(w.system.Apply(d, step)), w.steps[k]
			if event.Received != want.Event.Received || event.Tried != want.Event.Tried ||
				d.Nodes[step.Process].State.Key != want.To.Nodes[step.Process].State.Key ||
				!reflect.DeepEqual(w.system.Views(d), w.system.Views(want.To)) {
				t.Errorf("move %d did %+v, and its step %+v", k+1, want.Event, event)
			}
			met[step.Fault.String()]++
			if step.ThenRestart {
				met["restart within a step"]++
			}
			if step.Delays != nil {
				met["delays"]++
			}
		}
		if round > 0 && trace.Loop == nil {
			met["withheld"]++
		} else if len(trace.Schedule) > len(w.steps) {
			met["unrolled"]++
		}
	})
	t.Log(met)
	cases := []string{"restart within a step", "delays", "withheld", "unrolled"}
	for _, kind := range spec.FaultKinds {
		cases = append(cases, kind.Noun)
	}
	for _, kind := range cases {
		if met[kind] == 0 {
			t.Errorf("no walk had a case of %s", kind)
		}
	}
}

func TestReplayAcceptsExactlyTheViolations(t *testing.T) {
	met := map[string]int{}
	eachRandomWalk(t, 400, func(t *testing.T, w randomWalk) {
		for _, claim := range w.system.Model.Claims() {
			want := w.shows(claim)
			if _, err := FromRun(w.system, w.run(), Goal{Property: claim.Name}); (err == nil) != want {
				t.Errorf("%s: the run shows it: %v; FromRun: %v", claim.Name, want, err)
			}
			met[fmt.Sprint(claim.Form, claim.Each, want)]++
		}
	})
	if len(met) < 5*2*2 {
		t.Errorf("some form was not both accepted and refused: %v", met)
	}
}

func TestTrimmingKeepsTheViolation(t *testing.T) {
	before, after := 0, 0
	eachRandomWalk(t, 150, func(t *testing.T, w randomWalk) {
		for _, claim := range w.system.Model.Claims() {
			if !w.shows(claim) {
				continue
			}
			whole := must(FromRun(w.system, w.run(), Goal{Property: claim.Name}))
			trimmed := whole.Trim().Script
			_, err := Play(w.system, trimmed, Goal{Property: claim.Name})
			if err != nil || len(trimmed.Schedule) > len(whole.Schedule) {
				t.Errorf("%s: %d steps became %d: %v", claim.Name, len(whole.Schedule), len(trimmed.Schedule), err)
			}
			if again := whole.Trim().Script; !reflect.DeepEqual(again, trimmed) {
				t.Errorf("%s: trimmed to %+v, then to %+v", claim.Name, trimmed, again)
			}
			before, after = before+len(whole.Schedule), after+len(trimmed.Schedule)
		}
	})
	t.Logf("%d steps became %d", before, after)
	if after*3 > before {
		t.Error("most steps of a random walk are needless, and should have gone")
	}
}

// A refused proposal is harmless and so would go unnoticed.
func TestFoldingWaitsIsNeverRefused(t *testing.T) {
	eachRandomWalk(t, 400, func(t *testing.T, w randomWalk) {
		playback := must(FromRun(w.system, w.run(), Goal{}))
		folded := newTrimmer(playback)
		folded.foldWaiting()
		if mode := w.system.Model.Delay; mode == spec.UpTo(2) {
			return // tries that count down a broadcast's delay must stay
		}
		if folded.best.Messages != playback.Messages ||
			!reflect.DeepEqual(w.system.Views(folded.best.Final), w.system.Views(playback.Final)) {
			t.Error("folding changed the outcome")
		}
		trace := folded.best.Script
		_ = must(NewWalker(w.system)).Walk(trace.Schedule[:trace.LoopStart()], func(m *Moment) {
			if m.silent() && !m.Advanced {
				t.Errorf("step %d of %+v does nothing", m.Number, trace)
			}
		})
	})
}

func TestQueuesChangedInPlaceAreThoseThatAreCopied(t *testing.T) {
	eachRandomWalk(t, 100, func(t *testing.T, w randomWalk) {
		d := must(w.system.InitialInPlace())
		var clones []*spec.Description
		for _, step := range w.steps {
			must(w.system.Take(d, step.Move))
			clones = append(clones, d.Clone())
		}
		for k, step := range w.steps {
			if clones[k].Key() != step.To.Key() {
				t.Errorf("the states differ after step %d", k+1)
			}
		}
	})
}
