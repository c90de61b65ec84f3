package spec

import (
	"errors"
	"fmt"
	"slices"
)

// A Step is an element (p, n) of a schedule, with the additions for faults.
type Step struct {
	Process int
	// N is a send's delay factor, or picks among several ports, options or rules. The number after
	// that of the last rule goes on waiting.
	N     int
	Fault Fault
	// Again is the delay factor of a duplicate's second copy.
	Again int
	// Delays, if present, replaces N and Again with a delay factor for each copy
	// of a send, in the order of [Network.Routes].
	Delays []int
	// ThenRestart restarts the process after a send, an emit or the receipt of a
	// message, before the code that follows has run. Whatever that code would have
	// made durable is not written. It spends a restart.
	ThenRestart bool
	// Split is nil unless the step's faults divide a send on several ports.
	Split *Split
	// Finds takes the place of delay factors in a model that [Model.Repeats]. It is the position, counting
	// from 1, of the message that a receive finds in its queue, or 0 for none.
	Finds int
}

// Then returns the fault that strikes the process within the step, if any.
func (step Step) Then() Fault {
	switch {
	case step.ThenRestart:
		return Restart
	case step.Split != nil && step.Split.Crashes:
		return Crash
	}
	return NoFault
}

// Faults lists the faults of the step. Each is paid for from its budget.
func (step Step) Faults() (faults []Fault) {
	for _, fault := range [...]Fault{step.Fault, step.Then()} {
		if fault != NoFault {
			faults = append(faults, fault)
		}
	}
	return faults
}

// A Schedule is the report's schedule.
type Schedule []Step

// An Event tells what a step did.
type Event struct {
	// Action is the one taken. It is zero for a crash or a restart.
	Action Action
	// Counted marks the sends that MSGS counts: all but crash notices and those of traitors.
	Counted bool
	// Queued lists the copies of a send that entered a queue, in order.
	Queued []Copy
	// Tried is the input port that a receive tried, or -1.
	Tried int
	// Received is the message taken from that port, or None, and At its
	// position in the queue.
	Received Message
	At       int
	// Heard are the messages that made a rule true.
	Heard []Vote
	// Advanced reports whether the process's own code ran.
	Advanced bool
}

// A Copy is a message's passage over the link at a position in [Network.Links].
type Copy struct{ Link, Delay int }

// ErrImpossible is wrapped by the error for a step that cannot be taken.
var ErrImpossible = errors.New("impossible step")

// Apply is the report's transition function. It takes one step, changing d.
//
// It is literal: queues are lists of (message, delay) whatever the delay mode,
// and any delay factor and queue length is accepted. Only a model that [Model.Repeats] has no
// delay factors. After an error d is unusable.
func (s *System) Apply(d *Description, step Step) (Event, error) {
	if step.Process < 0 || step.Process >= len(d.Nodes) {
		return Event{}, fmt.Errorf("%w: there is no process %d", ErrImpossible, step.Process)
	}
	event, err := s.begin(d, step)
	if err != nil {
		return event, err
	}
	if step.Fault.Interrupts() {
		event.Advanced = step.Fault == Restart
		return event, s.interrupt(d, step.Process, step.Fault)
	}
	repeats := s.Model.Repeats()
	if step.Finds != 0 && !repeats {
		return event, fmt.Errorf("%w: delay factors decide what a receive finds in this model", ErrImpossible)
	}
	switch event.Action.Kind {
	case Send:
		err = s.send(d, step, &event, repeats)
	case Receive:
		if repeats {
			err = s.find(d, step, &event)
		} else {
			err = s.receive(d, step, &event)
		}
	case Upon:
		err = s.upon(d, step, &event)
	case Choose:
		err = s.advance(d, step, Input{Choice: step.N}, &event)
	case Local:
		err = s.advance(d, step, Input{}, &event)
	case Emit:
		err = s.emit(d, step, &event)
	}
	return event, err
}

// begin checks that a step is possible, and pays for its faults.
func (s *System) begin(d *Description, step Step) (Event, error) {
	p := step.Process
	event := Event{Tried: -1}
	switch {
	case !step.Fault.Exists():
		return event, fmt.Errorf("%w: there is no such fault", ErrImpossible)
	case s.Reliable(p) && step.Faults() != nil:
		return event, fmt.Errorf("%w: process %d is reliable", ErrImpossible, p)
	case step.Fault.Interrupts() && (step.ThenRestart || step.Split != nil):
		return event, errNothingToCutShort
	}
	left, lacking := d.Budget.Pay(step)
	if lacking != NoFault {
		return event, fmt.Errorf("%w: the fault budget allows no further %s", ErrImpossible, lacking)
	}
	d.Budget = left
	if step.Fault.Interrupts() {
		return event, nil
	}
	event.Action = d.Nodes[p].Action(s.Network.Ports[p])
	if step.Split != nil {
		if err := step.Split.fits(step, event.Action.Parts(s.Network.Ports[p])); err != nil {
			return event, err
		}
	}
	return event, step.fits(event.Action, d.Nodes[p].Crashed)
}

var errNothingToCutShort = fmt.Errorf("%w: a restart within a step follows a send, an emit or a receipt",
	ErrImpossible)

func (step Step) fits(action Action, crashed bool) error {
	switch {
	case step.N < 0 || step.Finds < 0:
		return fmt.Errorf("%w: n is negative", ErrImpossible)
	case step.Finds > 0 && (action.Kind != Receive || len(action.Ports) == 0):
		return fmt.Errorf("%w: process %d is not about to try a port", ErrImpossible, step.Process)
	case action.Kind == Upon && step.N > len(action.Rules):
		return fmt.Errorf("%w: n is %d, but there are %d rules", ErrImpossible, step.N, len(action.Rules))
	case action.Kind != Send && (step.Fault != NoFault || step.Delays != nil):
		return fmt.Errorf("%w: process %d is not about to send", ErrImpossible, step.Process)
	case crashed && step.Fault != NoFault:
		return fmt.Errorf("%w: a crash notice is never lost or duplicated", ErrImpossible)
	case step.ThenRestart && (crashed || action.Kind != Send && action.Kind != Emit && action.Kind != Receive):
		return errNothingToCutShort
	case action.Kind == Choose && step.N >= action.Options:
		return fmt.Errorf("%w: n is %d, but there are %d options", ErrImpossible, step.N, action.Options)
	case action.Kind == Receive && len(action.Ports) > 1 && step.N >= len(action.Ports):
		return fmt.Errorf("%w: n is %d, but %d ports are on offer", ErrImpossible, step.N, len(action.Ports))
	}
	return nil
}

// send is case 1 of the report's definition. It may keep the queues normalised, as [Delay.Add] does.
func (s *System) send(d *Description, step Step, event *Event, normalised bool) error {
	copies, err := step.Copies(s.Network.Routes(step, event.Action))
	if err != nil {
		return err
	}
	if sender := &d.Nodes[step.Process]; sender.Crashed {
		sender.Notices--
	} else {
		event.Counted = !sender.Byzantine
		if err := s.advance(d, step, Input{}, event); err != nil {
			return err
		}
	}
	for _, c := range copies {
		link := s.Network.Links[c.Link]
		receiver := &d.Nodes[link.Receiver]
		if receiver.Stopped() {
			continue
		}
		if c.Delay > 0 && s.Model.Repeats() {
			return fmt.Errorf("%w: a send of this model has no delay factor", ErrImpossible)
		}
		pair := s.PairOf(c.Link, event.Action.Message)
		pair.Delay = c.Delay
		queue := &receiver.Queues[link.In]
		if !d.ownsQueues {
			*queue = slices.Clip(*queue)
		}
		if normalised {
			*queue = s.Model.Delay.insert(*queue, pair)
		} else {
			*queue = append(*queue, pair)
		}
		event.Queued = append(event.Queued, c)
	}
	return nil
}

// Copies returns what a send puts on the links of its [Network.Routes].
func (step Step) Copies(first, again []int) ([]Copy, error) {
	copies := make([]Copy, 0, len(first)+len(again))
	if step.Delays != nil && len(step.Delays) != cap(copies) {
		return nil, fmt.Errorf("%w: %d delays are given for %d copies", ErrImpossible, len(step.Delays), cap(copies))
	}
	for _, link := range first {
		copies = append(copies, Copy{link, step.N})
	}
	for _, link := range again {
		copies = append(copies, Copy{link, step.Again})
	}
	for i, delay := range step.Delays {
		copies[i].Delay = delay
	}
	if slices.ContainsFunc(copies, func(c Copy) bool { return c.Delay < 0 }) {
		return nil, fmt.Errorf("%w: a delay is negative", ErrImpossible)
	}
	return copies, nil
}

// receive is case 2 of the report's definition.
func (s *System) receive(d *Description, step Step, event *Event) error {
	if ports := event.Action.Ports; len(ports) > 0 {
		event.Tried = ports[step.N%len(ports)]
		queue := d.ownQueue(step.Process, event.Tried)
		event.Received = queue.First()
		event.At = queue.Ready()
		*queue = queue.remove().decr()
	}
	return s.deliver(d, step, event)
}

// find is receive for a step that says what it finds.
func (s *System) find(d *Description, step Step, event *Event) error {
	ports, delay := event.Action.Ports, s.Model.Delay
	event.At = step.Finds - 1
	if len(ports) > 0 {
		event.Tried = ports[step.N%len(ports)]
	}
	if event.At >= 0 {
		queue := d.ownQueue(step.Process, event.Tried)
		if event.At >= len(*queue) || s.Model.Repeats() && !delay.CanFind(*queue, event.At) {
			return fmt.Errorf("%w: a try cannot find message %d of the queue", ErrImpossible, step.Finds)
		}
		event.Received = (*queue)[event.At].Message
		*queue = delay.spend(*queue, event.At)
	}
	return s.deliver(d, step, event)
}

// upon takes a rule that is true, or goes on waiting.
func (s *System) upon(d *Description, step Step, event *Event) error {
	if step.N == len(event.Action.Rules) {
		return nil
	}
	var enough bool
	if event.Heard, enough = event.Action.Rules[step.N].Heard(d.Nodes[step.Process].Queues); !enough {
		return fmt.Errorf("%w: process %d has not heard enough for rule %d", ErrImpossible, step.Process, step.N)
	}
	return s.advance(d, step, Input{Choice: step.N}, event)
}

// deliver hands the outcome of a try to the process, unless it goes on waiting.
func (s *System) deliver(d *Description, step Step, event *Event) error {
	switch timeout := event.Action.Timeout; {
	case event.Received != None:
		return s.advance(d, step, Input{Port: event.Tried, Message: event.Received}, event)
	case step.ThenRestart:
		return errNothingToCutShort
	case timeout == Early, timeout == WhenIdle && d.Idle():
		return s.advance(d, step, Input{}, event)
	}
	return nil
}

// emit shows an event to the observers.
func (s *System) emit(d *Description, step Step, event *Event) error {
	observers, err := s.Observe(d.Observers, step.Process, event.Action.Message)
	if err != nil {
		return err
	}
	d.Observers = observers
	return s.advance(d, step, Input{}, event)
}

// advance runs the code that follows an action, unless a fault comes first.
func (s *System) advance(d *Description, step Step, input Input, event *Event) error {
	p := step.Process
	event.Advanced = true
	if fault := step.Then(); fault != NoFault {
		event.Advanced = fault == Restart
		return s.interrupt(d, p, fault)
	}
	state, err := s.Processes[p].Next(d.Nodes[p].State, input)
	if err == nil && state.Action.Kind == Beyond {
		return &BoundError{Bounds(state.Key)}
	}
	d.Nodes[p] = s.Model.Enter(d.Nodes[p], state)
	return err
}

// interrupt crashes or restarts a process.
func (s *System) interrupt(d *Description, p int, fault Fault) error {
	node := d.Nodes[p]
	switch {
	case node.Crashed || fault == Restart && node.Stopped():
		return fmt.Errorf("%w: process %d has stopped and cannot %s", ErrImpossible, p, fault)
	case fault == Crash:
		d.Nodes[p] = s.Model.Crash(node, s.Network.Ports[p])
		return nil
	case fault == Restart:
		state, err := Restarted(s.Processes[p], node.State)
		d.Nodes[p] = s.Model.Enter(node, state)
		return err
	}
	return fmt.Errorf("internal error: a %s has no meaning in place of a step", fault)
}
