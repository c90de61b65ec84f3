package render

import (
	"fmt"
	"slices"

	"mcheck/internal/narrate"
	"mcheck/spec"
	"mcheck/spec/trace/internal/replay"
)

// A story is a playback in the words that all exports share.
type story struct {
	*replay.Playback
	narrator *narrate.Narrator
	// walker is in the state after the last scene told.
	walker *replay.Walker
	// scenes starts with the opening: a scene for each process that did something
	// before its first step. Then it has one for each step.
	scenes  []scene
	opening int
	emits   []emitted
	// atFinding is the state at the position of the finding.
	atFinding *spec.Description
	// atLoop is [replay.Walker.Queues] at the start of the loop.
	atLoop [][][]int
	// notices marks the steps at which the failure detector reports a crash.
	notices map[int]bool
	// hearers marks the processes that have heard a message.
	hearers map[int]bool
	// endsAtRest tells that the loop stands for a run in which nothing more can happen.
	endsAtRest bool
}

// A scene is one step of a story.
type scene struct {
	narrate.Account
	// step is 0 in the opening.
	step, process int
	where         spec.Position
	// A send made the flights from firstCopy up to endCopy.
	firstCopy, endCopy int
	// taken is the flight received, or [replay.NoFlight].
	taken int
	// heard are the flights that make its rule true.
	heard []int
	// overtaken are some of the older, different messages on the link of taken.
	overtaken []int
	// ending is set if the process stops here.
	ending   narrate.Status
	restarts bool
	// global marks a step that depends on every process.
	global bool
	// seen marks a step that changes what properties see of its process.
	seen bool
}

// arrivals lists the flights that end in the scene, by being received or heard.
func (sc *scene) arrivals() []int {
	if sc.taken != replay.NoFlight {
		return []int{sc.taken}
	}
	return sc.heard
}

// newStory returns a story of which only the opening is told.
func newStory(p *replay.Playback, narrator *narrate.Narrator) (*story, error) {
	walker, err := replay.NewWalker(p.System)
	if err != nil {
		return nil, err
	}
	if err := walker.Foresee(p); err != nil {
		return nil, err
	}
	s := &story{Playback: p, narrator: narrator, walker: walker, notices: map[int]bool{}, hearers: map[int]bool{}}
	if p.Loop != nil {
		_, s.endsAtRest = p.System.AtRest(p.Final)
	}
	for process, node := range walker.State.Nodes {
		account := s.narrator.Start(node)
		if len(account.Remarks) > 0 {
			start := scene{Account: account, process: process, taken: replay.NoFlight, ending: narrate.Ending(node)}
			s.scenes = append(s.scenes, start)
		}
	}
	s.opening = len(s.scenes)
	s.remember(0)
	return s, nil
}

// wholeStory returns a story that is told to its end.
func wholeStory(p *replay.Playback) (*story, error) {
	s, err := newStory(p, narrate.New(p.System))
	if err != nil {
		return nil, err
	}
	return s, s.tell(func(*replay.Moment, *scene) {})
}

// tell adds a scene for each step, and calls visit after each.
func (s *story) tell(visit func(*replay.Moment, *scene)) error {
	s.scenes = slices.Grow(s.scenes, len(s.Schedule))
	return s.walker.Walk(s.Schedule, func(m *replay.Moment) {
		s.scenes = append(s.scenes, s.describe(m))
		s.remember(m.Number)
		if m.Action.Kind == spec.Emit {
			s.emits = append(s.emits, emitted{step: m.Number, process: m.Process, event: m.Action.Message})
		}
		visit(m, s.sceneOf(m.Number))
	})
}

// remember keeps what will be needed of the present state, which is at a position.
func (s *story) remember(position int) {
	if position == s.Finding.Position {
		s.atFinding = s.walker.State.Clone()
	}
	if s.Loop != nil && position == *s.Loop {
		for _, queues := range s.walker.Queues {
			kept := make([][]int, len(queues))
			for port, queue := range queues {
				kept[port] = slices.Clone(queue)
			}
			s.atLoop = append(s.atLoop, kept)
		}
	}
}

// indexOf returns the position of a step in scenes.
func (s *story) indexOf(step int) int { return s.opening + step - 1 }

func (s *story) sceneOf(step int) *scene { return &s.scenes[s.indexOf(step)] }

func (s *story) inLoop(sc *scene) bool { return sc.step > s.LoopStart() }

func (s *story) opensLoop(sc *scene) bool { return sc.step == s.LoopStart()+1 }

// repeats reports whether the story ends in a loop in which something happens.
func (s *story) repeats() bool { return s.Loop != nil && !s.endsAtRest }

// interrupted reports whether a fault took the place of the scene's step.
func (s *story) interrupted(sc *scene) bool {
	return sc.step > 0 && s.Schedule[sc.step-1].Fault.Interrupts()
}

func (s *story) processes() int { return len(s.System.IDs) }

func (s *story) flight(position int) replay.Flight { return s.walker.Flights[position] }

// narrated is the step of a moment, as the narrator takes it.
func (s *story) narrated(m *replay.Moment) narrate.Step {
	step := narrate.Step{
		Step:            m.Step,
		Event:           m.Event,
		Before:          m.Before,
		After:           m.After,
		ObserversBefore: m.ObserversBefore,
		ObserversAfter:  s.walker.State.Observers,
	}
	if m.Taken != replay.NoFlight {
		step.Origin = new(s.originOf(m.Taken))
	}
	for _, flight := range m.HeardFlights {
		step.HeardFrom = append(step.HeardFrom, s.originOf(flight))
	}
	if m.Before.Byzantine {
		step.Reached = []int{}
		for _, flight := range s.walker.Flights[m.FirstCopy:m.EndCopy] {
			step.Reached = append(step.Reached, flight.Receiver)
		}
	}
	return step
}

func (s *story) originOf(position int) narrate.Origin {
	flight := s.flight(position)
	return narrate.Origin{Sender: flight.Sender, Step: flight.Sent, Notice: s.notices[flight.Sent], Again: flight.Again}
}

// describe adds to the narrator's account what only the whole trace can tell.
func (s *story) describe(m *replay.Moment) scene {
	if m.Before.Crashed && m.Action.Kind == spec.Send {
		s.notices[m.Number] = true
	}
	s.hearers[m.Process] = s.hearers[m.Process] || m.Heard != nil
	sc := scene{
		Account:   s.narrator.Tell(s.narrated(m)),
		seen:      m.Before.View() != m.After.View(),
		step:      m.Number,
		process:   m.Process,
		where:     s.narrator.Position(m.Process, m.Before),
		firstCopy: m.FirstCopy,
		endCopy:   m.EndCopy,
		taken:     m.Taken,
		heard:     m.HeardFlights,
		restarts:  m.Fault == spec.Restart || m.ThenRestart,
		global:    m.TimedOutIdle(),
	}
	if ending := narrate.Ending(m.After); ending != narrate.Ending(m.Before) {
		sc.ending = ending
	}
	if m.Fault == spec.Restart && sc.where.File != "" {
		sc.Text += fmt.Sprintf(" before line %d", sc.where.Line)
	}
	s.remarkOnOvertaking(&sc, m)
	s.remarkOnLateCopies(&sc, m)
	s.remarkOnLosses(&sc, m)
	// Rules leave most messages unheard, so that is no news.
	if len(m.Unread) > 0 && !s.hearers[m.Process] {
		unread := narrate.Remark{Tone: narrate.Stop, Text: "never receives " + narrate.List(m.Unread, s.origin)}
		sc.Remarks = append(sc.Remarks, unread)
	}
	return sc
}

func (s *story) remarkOnOvertaking(sc *scene, m *replay.Moment) {
	var overtaken []int
	for _, older := range m.Ahead {
		if f := s.flight(older); f.Link == s.flight(m.Taken).Link && f.Message != m.Received && f.Fate == replay.Queued {
			overtaken = append(overtaken, older)
		}
	}
	if len(overtaken) == 0 {
		return
	}
	text := s.messageOf(m.Taken) + " overtakes " + narrate.List(overtaken, func(older int) string {
		return fmt.Sprintf("%s (sent earlier, at step %d)", s.messageOf(older), s.flight(older).Sent)
	})
	sc.Remarks = slices.Insert(sc.Remarks, 0, narrate.Remark{Tone: narrate.Overtake, Text: text})
	sc.overtaken = slices.Clone(overtaken[:min(len(overtaken), narrate.MaxListed)])
}

func (s *story) remarkOnLateCopies(sc *scene, m *replay.Moment) {
	var stopped []int
	for _, flight := range s.walker.Flights[m.FirstCopy:m.EndCopy] {
		if flight.Fate == replay.Dropped {
			stopped = append(stopped, flight.Receiver)
		}
	}
	if len(stopped) == 0 {
		return
	}
	slices.Sort(stopped)
	text := "too late: " + narrate.List(slices.Compact(stopped), func(p int) string {
		return fmt.Sprintf("%s has %s", s.narrator.Name(p), narrate.Ending(s.walker.State.Nodes[p]))
	})
	sc.Remarks = slices.Insert(sc.Remarks, 0, narrate.Remark{Tone: narrate.Stop, Text: text})
}

func (s *story) remarkOnLosses(sc *scene, m *replay.Moment) {
	lost := slices.DeleteFunc(slices.Clone(s.walker.Flights[m.FirstCopy:m.EndCopy]), func(flight replay.Flight) bool {
		return flight.Passage != spec.Lossy || flight.Fate != replay.Lost
	})
	if len(lost) > 0 {
		receivers := narrate.List(lost, func(flight replay.Flight) string { return s.narrator.Name(flight.Receiver) })
		sc.Remarks = slices.Insert(sc.Remarks, 0, narrate.Remark{Tone: narrate.Fault, Text: "the message to " + receivers + " is lost"})
	}
}

func (s *story) messageOf(flight int) string { return s.narrator.Message(s.flight(flight).Message) }

// origin names a message by its text and its send.
func (s *story) origin(flight int) string {
	f := s.flight(flight)
	if s.notices[f.Sent] {
		return fmt.Sprintf("the report of %s's crash (step %d)", s.narrator.Name(f.Sender), f.Sent)
	}
	return fmt.Sprintf("%s (sent by %s at step %d)", s.messageOf(flight), s.narrator.Name(f.Sender), f.Sent)
}

// A laterReceipt is the step that receives a message, so many rounds after the one that is shown.
type laterReceipt struct{ step, rounds int }

// laterReceipts tells which of the flights that are queued at the end of the loop
// are received in a later round. A round ends with the queues that it began with.
// So a flight will fare like the one that had its place when this round began.
func (s *story) laterReceipts() map[int]laterReceipt {
	receipts := map[int]laterReceipt{}
	if s.System.Model.Repeats() {
		// These queues have no places that a loop must keep.
		inLoop := s.walker.ReceiptsAfter(s.LoopStart())
		for i, flight := range s.walker.Flights {
			if step := inLoop(flight); step > 0 && flight.Fate == replay.Queued {
				receipts[i] = laterReceipt{step: step, rounds: 1}
			}
		}
		return receipts
	}
	for p, queues := range s.atLoop {
		for port, atStart := range queues {
			// A flight that stays queued moves forward, so its own receipt is known by now.
			for place, flight := range s.walker.Queues[p][port] {
				earlier := atStart[place]
				if s.flight(earlier).Fate == replay.Received && earlier != flight {
					receipts[flight] = laterReceipt{step: s.flight(earlier).Ended, rounds: 1}
				} else if receipt, received := receipts[earlier]; received {
					receipts[flight] = laterReceipt{step: receipt.step, rounds: receipt.rounds + 1}
				}
			}
		}
	}
	return receipts
}
