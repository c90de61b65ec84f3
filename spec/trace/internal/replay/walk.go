package replay

import (
	"fmt"
	"math"
	"slices"

	"mcheck/spec"
)

// maxFlights bounds memory, since one step can send to thousands.
const maxFlights = 10_000_000

// Fate is what has become of a message.
type Fate uint8

// The fates.
const (
	Queued Fate = iota
	Received
	Lost    // by a fault
	Dropped // because its receiver had stopped, or stopped with it queued
)

// A Flight is one copy of a message on one link.
type Flight struct {
	spec.Link
	Message spec.Message
	Fate    Fate
	// Sent and Ended are the steps of its send and of its fate. Ended is 0 while it is queued.
	Sent, Ended int
	Passage     spec.Passage
	// Again tells that the flight before this one is of the same copy; see [Walker.Foresee].
	Again bool
}

// NoFlight stands for no position in [Walker.Flights].
const NoFlight = -1

// A Moment is what one step did. It names messages by their positions in [Walker.Flights].
type Moment struct {
	spec.Step
	spec.Event
	// Number counts from 1.
	Number int
	// Before and After are the process that took the step. Their queues are not to be read.
	Before, After spec.Node
	// ObserversBefore are the monitors' states before the step.
	ObserversBefore []spec.Observation
	// A send made the flights from FirstCopy up to EndCopy.
	FirstCopy, EndCopy int
	// Taken is the message received, and Ahead are those that were queued before it.
	Taken int
	Ahead []int
	// HeardFlights go with [spec.Event.Heard].
	HeardFlights []int
	// Unread were queued when the process stopped.
	Unread []int

	// pair is the message received, as its queue held it.
	pair spec.Pair
	// lowersDelay reports whether the try counted down a delay.
	lowersDelay bool
	// grants are set from [Walker.dutiesFrom] on.
	grants []spec.Duty
}

// TimedOutIdle reports whether the step is a time-out that the whole system allowed.
func (m *Moment) TimedOutIdle() bool {
	return m.Action.Kind == spec.Receive && m.Action.Timeout == spec.WhenIdle && m.Advanced && m.Taken == NoFlight
}

// silent reports whether neither another process nor a property can notice the step.
func (m *Moment) silent() bool {
	communicates := m.Action.Kind == spec.Send || m.Action.Kind == spec.Emit || m.Taken != NoFlight
	changes := m.Before.View() != m.After.View() || m.stops()
	return m.Fault == spec.NoFault && !communicates && !changes
}

func (m *Moment) stops() bool { return m.After.Stopped() && !m.Before.Stopped() }

// A Walker follows each message through a schedule that has been played.
type Walker struct {
	State   *spec.Description
	Flights []Flight
	// Queues has the flights in the queues of State, by process and port, but for messages that stay.
	// Steps change them in place.
	Queues [][][]int

	system *spec.System
	// dutiesFrom is the position from which moments have their grants.
	dutiesFrom int
	reuse
}

// NewWalker returns a walker in the initial state.
func NewWalker(system *spec.System) (*Walker, error) {
	state, err := system.InitialInPlace()
	if err != nil {
		return nil, err
	}
	w := &Walker{State: state, system: system, dutiesFrom: math.MaxInt, reuse: newReuse()}
	for _, ports := range system.Network.Ports {
		w.Queues = append(w.Queues, make([][]int, len(ports.In)))
	}
	return w, nil
}

// Walk takes the steps, and calls visit after each. The moment is valid only during that call.
func (w *Walker) Walk(schedule spec.Schedule, visit func(*Moment)) error {
	var m Moment
	for k, step := range schedule {
		if err := cancelled(w.system); err != nil {
			return err
		}
		m = Moment{Step: step, Number: k + 1}
		if err := w.take(&m); err != nil {
			return &StepError{m.Number, err}
		}
		visit(&m)
	}
	return nil
}

// take takes the step of a moment, and fills in the rest.
func (w *Walker) take(m *Moment) error {
	p := m.Process
	offered := w.lookAtQueue(m)
	m.Before = w.State.Nodes[p]
	m.ObserversBefore = w.State.Observers
	if m.Number > w.dutiesFrom {
		_, m.grants = w.system.LiteralDuties(m.Before, m.Step)
	}
	event, err := w.system.Apply(w.State, m.Step)
	if err != nil {
		return err
	}
	m.Event = event
	m.After = w.State.Nodes[p]
	m.Taken = NoFlight
	if m.Received != spec.None {
		m.pair = offered
		w.receive(m)
	}
	for _, vote := range m.Heard {
		m.HeardFlights = append(m.HeardFlights, w.use(w.find(p, vote.Port, vote.Pair, false), m.Number))
	}
	if m.stops() {
		w.dropUnread(m)
	}
	m.FirstCopy = len(w.Flights)
	if m.Action.Kind == spec.Send {
		w.send(m)
	}
	m.EndCopy = len(w.Flights)
	if m.EndCopy > maxFlights {
		return fmt.Errorf("more than the limit of %d messages would have to be followed", maxFlights)
	}
	return nil
}

// lookAtQueue notes what a moment needs of the queue that it tries, before the step changes that.
// It returns the pair that the try would find.
func (w *Walker) lookAtQueue(m *Moment) spec.Pair {
	queue := triedQueue(w.State, m.Step)
	m.lowersDelay = slices.ContainsFunc(queue, func(pair spec.Pair) bool { return pair.Delay > 0 })
	at := queue.Ready()
	if w.system.Model.Repeats() {
		at = m.Finds - 1
	}
	if at < 0 || at >= len(queue) {
		return spec.Pair{}
	}
	return queue[at]
}

func (w *Walker) receive(m *Moment) {
	queue, at := w.Queues[m.Process][m.Tried], m.At
	var flight int
	if w.system.Model.Repeats() {
		flight = w.find(m.Process, m.Tried, m.pair, true)
		at = slices.Index(queue, flight)
	} else {
		flight = queue[at]
	}
	if at >= 0 {
		// Those ahead move up, since they are usually few.
		m.Ahead = queue[1 : at+1]
		copy(m.Ahead, queue[:at])
		w.Queues[m.Process][m.Tried] = queue[1:]
	}
	m.Taken = w.use(flight, m.Number)
}

// Unread lists the flights in the queues of process p that it has not heard.
func (w *Walker) Unread(p int) []int {
	return slices.DeleteFunc(slices.Concat(w.Queues[p]...), func(flight int) bool { return w.Flights[flight].Fate != Queued })
}

func (w *Walker) dropUnread(m *Moment) {
	m.Unread = w.Unread(m.Process)
	clear(w.Queues[m.Process])
	for _, flight := range m.Unread {
		w.end(flight, Dropped, m.Number)
	}
}

func (w *Walker) send(m *Moment) {
	network := w.system.Network
	_, again := network.Routes(m.Step, m.Action)
	// A message that is lost has a flight too, which ends at once.
	for _, position := range slices.Concat(network.Reaches(m.Process, m.Action), again) {
		copies := network.CopiesOn(position, m.Step)
		if copies == spec.Unsent {
			continue
		}
		link := network.Links[position]
		passage := w.system.Passage(position, m.Action.Message)
		flight := w.launch(Flight{Link: link, Message: m.Action.Message, Sent: m.Number, Passage: passage})
		switch {
		case passage != spec.Sure:
			w.keep(position, m.Action.Message, flight)
		case copies == 0:
			w.end(flight, Lost, m.Number)
		case w.State.Nodes[link.Receiver].Stopped():
			w.end(flight, Dropped, m.Number)
		default:
			w.Queues[link.Receiver][link.In] = append(w.Queues[link.Receiver][link.In], flight)
		}
	}
}

func (w *Walker) end(flight int, fate Fate, step int) {
	w.Flights[flight].Fate = fate
	w.Flights[flight].Ended = step
}
