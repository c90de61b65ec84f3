package run

// This file is the transition function of package spec, on interned states. Nothing
// else changes a process's state or the contents of a queue.

import (
	"cmp"
	"slices"

	"mcheck/internal/automaton"
	"mcheck/spec"
)

// Nothing is the position of no message.
const Nothing = -1

// A Step is what a policy asks for. It is a [spec.Step], with the message to receive.
type Step struct {
	Process  int
	N, Again int
	// At is the position in its queue of the message that a receive aims for, or
	// [Nothing]. The delay mode has the last word; see [Runner.Finds].
	At          int
	Fault       spec.Fault
	ThenRestart bool
	Split       *spec.Split
}

// Spec returns the step without its aim.
func (s *Step) Spec() spec.Step {
	return spec.Step{
		Process: s.Process, N: s.N, Again: s.Again, Fault: s.Fault, ThenRestart: s.ThenRestart, Split: s.Split,
	}
}

// Faulty reports whether the step has any fault.
func (s *Step) Faulty() bool { return s.Fault != spec.NoFault || s.ThenRestart || s.Split != nil }

// effect returns the input that leads on from a state, when its action gives one.
func (s *Step) effect(input automaton.Input) automaton.Input {
	if s.Faulty() {
		return automaton.Move{Input: input, Then: s.Spec().Then()}.Effect()
	}
	return input
}

// An Event tells what a step did.
type Event struct {
	Step
	// From is the state in which the process was.
	From *State
	// Advanced reports whether the process went on to a next state, by Input.
	Advanced bool
	Input    automaton.Input
	// Received is the message found at position At of the input port Tried, unless At is [Nothing].
	Tried    int
	Received Packet
	// Heard is as in [spec.Event], if the runner tells it.
	Heard []spec.Vote
	// Arrivals are the copies of a send that entered a queue, in order.
	Arrivals []Arrival
}

// An Arrival is the place of a message that has just been sent.
type Arrival struct{ Process, Port, At int }

// Packet returns the message of an arrival. It is valid until the next step.
func (r *Runner) Packet(a Arrival) *Packet { return &r.Nodes[a.Process].Queues[a.Port][a.At] }

// Sends reports whether the step was a send, even one that was lost.
func (e *Event) Sends() bool { return e.From.Action.Kind == spec.Send && !e.Fault.Interrupts() }

// Take is [Runner.Try] for a policy that cannot do without the step. If that is left out, the run ends with an error.
func (r *Runner) Take(step Step) {
	if taken := r.Try(step); !taken && r.Err == nil {
		r.Err = &spec.BoundError{At: r.Bounds}
	}
}

// Try takes a step, which must be possible, and judges the state that it leads to. It reports false after an
// error, and if a bound leaves the step out. It ignores the capacity; see [Runner.Overflows].
func (r *Runner) Try(step Step) (taken bool) {
	from := r.Nodes[step.Process].State
	event := &r.Last
	event.Step = step
	event.At = Nothing
	event.From = from
	event.Advanced = false
	event.Tried = -1
	event.Heard = nil
	event.Arrivals = event.Arrivals[:0]
	r.Steps++
	taken = true
	switch kind := from.Action.Kind; {
	case step.Fault.Interrupts():
		taken = r.advance(automaton.Interruption(step.Fault).Input)
	case kind == spec.Send:
		taken = r.send()
	case kind == spec.Receive:
		taken = r.try(step.At)
	case kind == spec.Emit:
		taken = r.emit()
	case kind == spec.Upon && step.N < len(from.Action.Rules):
		if r.TellsHeard {
			event.Heard, _ = from.Action.Rules[step.N].Heard(r.queues(step.Process))
		}
		taken = r.advance(automaton.Option | automaton.Input(step.N))
	case kind != spec.Upon && !kind.Stopped():
		taken = r.advance(from.Choice(step.N))
	}
	if !taken {
		r.Steps--
		return false
	}
	if step.Faulty() {
		r.Budget, _ = r.Budget.Pay(step.Spec())
	}
	if event.Sends() && from.Counted() {
		r.Sent++
	}
	if r.Records {
		r.record()
	}
	if r.AfterStep != nil {
		r.AfterStep()
	}
	r.judgeStep()
	return true
}

// advance runs the code that follows the action, unless a fault comes first. It reports whether the step can be taken.
func (r *Runner) advance(input automaton.Input) bool {
	event := &r.Last
	input = event.effect(input)
	next, err := r.Table.Next(event.From, input)
	r.Err = err
	if next.Beyond() {
		r.Bounds = r.Bounds.Union(spec.Bounds(next.Key))
		return false
	}
	event.Advanced = true
	event.Input = input
	node := &r.Nodes[event.Process]
	node.State = next
	r.Table.points.taken[r.Table.pointsOf(event.From, input)] = true
	if next.Stopped {
		node.dropMail()
	}
	return err == nil
}

func (r *Runner) send() bool {
	event := &r.Last
	if !r.advance(automaton.Nothing) {
		return false
	}
	network := r.System.Network
	first, again := network.Routes(event.Spec(), event.From.Action)
	packet := Packet{Message: event.From.Message, Sent: int32(r.Steps), Copies: int32(len(first) + len(again))}
	for i, links := range [...][]int{first, again} {
		delay := [...]int{event.N, event.Again}[i]
		for _, position := range links {
			link := &network.Links[position]
			receiver := &r.Nodes[link.Receiver]
			if !receiver.State.Stopped {
				packet.Link = int32(position)
				packet.Delay = int32(delay)
				event.Arrivals = append(event.Arrivals, Arrival{link.Receiver, link.In, r.post(link, packet)})
			}
			packet.Copy++
		}
	}
	return true
}

// post queues a packet, and returns its position. One that adds nothing renews the packet that is there.
func (r *Runner) post(link *spec.Link, packet Packet) int {
	receiver := &r.Nodes[link.Receiver]
	queue := receiver.Queues[link.In]
	if r.repeats {
		packet.Passage = r.System.Passage(int(packet.Link), r.Table.Message(packet.Message))
	}
	for at := len(queue) - 1; at >= 0 && packet.Passage != spec.Sure; at-- {
		if older := &queue[at]; older.Link == packet.Link && older.Message == packet.Message {
			older.Sent = packet.Sent
			return at
		} else if older.Link == packet.Link && r.System.Model.Delay.Orders(packet.Passage) {
			break
		}
	}
	r.enqueue(receiver, link.In, packet)
	return len(queue)
}

func (r *Runner) enqueue(node *Node, port int, packet Packet) {
	node.Queues[port] = append(node.Queues[port], packet)
	node.Mail++
	r.LongestQueue = max(r.LongestQueue, len(node.Queues[port]))
}

// Finds returns the position of the message that a try of a queue gets, or [Nothing],
// when it aims for the one at position want. Under a delay bound it gets the first
// that is ready, and under FIFO the oldest of the same link that cannot be lost.
func (r *Runner) Finds(queue []Packet, want int) int {
	switch delay := r.System.Model.Delay; {
	case delay != spec.Any && delay != spec.FIFO:
		return slices.IndexFunc(queue, func(packet Packet) bool { return packet.Delay == 0 })
	case delay == spec.FIFO && want > 0:
		return slices.IndexFunc(queue, func(packet Packet) bool {
			return packet.Link == queue[want].Link && (packet.Passage == spec.Sure || packet.Message == queue[want].Message)
		})
	}
	return want
}

func (r *Runner) try(want int) bool {
	event := &r.Last
	node, action := &r.Nodes[event.Process], &event.From.Action
	if len(action.Ports) > 0 {
		event.Tried = action.Ports[event.N]
		event.At = r.Finds(node.Queues[event.Tried], want)
	}
	taken := true
	switch {
	case event.At != Nothing:
		event.Received = node.Queues[event.Tried][event.At]
		taken = r.advance(r.Table.arrival(event.Tried, &event.Received))
	case event.From.Choices(action.WaitsForIdle() && r.Idle()) > 0:
		taken = r.advance(automaton.Nothing)
	}
	if taken && event.Tried >= 0 && !node.State.Stopped {
		r.afterTry(node)
	}
	return taken
}

func (t *Table) arrival(port int, packet *Packet) automaton.Input {
	return t.states.ArrivalOf(automaton.Letter{Port: uint32(port), Message: packet.Message})
}

// LongQueue is the length past which it pays not to go through a whole queue for each receipt.
const LongQueue = 64

// afterTry takes out of a queue what the last step has used up, and counts down the delays.
func (r *Runner) afterTry(node *Node) {
	event := &r.Last
	queue, found := node.Queues[event.Tried], &event.Received
	if event.At != Nothing {
		before, after := queue[:event.At], queue[event.At:]
		if r.repeats && r.System.Model.Delay.Orders(found.Passage) {
			before = slices.DeleteFunc(before, func(older Packet) bool { return older.Link == found.Link })
		}
		if found.Passage == spec.Sure {
			after = after[1:]
		}
		node.Mail -= len(queue) - len(before) - len(after)
		// A short queue keeps its room for later runs. A long one must not be moved for each receipt.
		if len(before) == 0 && len(after) > LongQueue {
			queue = after
		} else {
			queue = append(before, after...)
		}
		node.Queues[event.Tried] = queue
	}
	if _, bounded := r.System.Model.Delay.Bound(); bounded {
		for i := range queue {
			queue[i].Delay = max(0, queue[i].Delay-1)
		}
	}
}

func (r *Runner) emit() bool {
	event := &r.Last
	if !r.advance(automaton.Nothing) {
		return false
	}
	r.observation, r.Err = r.Table.observe(&r.System, emission{r.observation, event.Process, event.From.Message})
	if r.Err != nil {
		r.Nodes[event.Process].State = event.From
	}
	return r.Err == nil
}

// TrueRules lists the rules of process p that are true by those of its packets that pass a test. The list
// lasts until the next call.
func (r *Runner) TrueRules(p int, counts func(*Packet) bool) []int {
	node := &r.Nodes[p]
	r.tally.Begin(node.State.Action.Rules)
	for port, queue := range node.Queues {
		for at := range queue {
			if packet := &queue[at]; counts(packet) {
				r.tally.Add(port, r.Table.states.Counts(node.State, r.Table.arrival(port, packet)))
			}
		}
	}
	return r.tally.True()
}

// AnyPacket is the test that every packet passes.
func AnyPacket(*Packet) bool { return true }

// Overflows finds a process whose queue has no room, within the capacity, for a send step.
func (r *Runner) Overflows(step Step) (receiver int, overflows bool) {
	model, network := r.System.Model, r.System.Network
	if model.Capacity == 0 {
		return 0, false
	}
	first, again := network.Routes(step.Spec(), r.Nodes[step.Process].State.Action)
	for _, position := range first {
		link := network.Links[position]
		arrivals := 1
		if model.Topology == spec.Custom {
			arrivals = arrivalsAt(network, first, link)
		}
		length := len(r.Nodes[link.Receiver].Queues[link.In]) + arrivals + arrivalsAt(network, again, link)
		if length > model.Capacity && !r.stoppedAfter(step, link.Receiver) {
			r.MetCapacity = true
			return link.Receiver, true
		}
	}
	return 0, false
}

// arrivalsAt counts the links that end in the same queue as one of them.
func arrivalsAt(network *spec.Network, links []int, one spec.Link) int {
	count := 0
	for _, position := range links {
		if link := network.Links[position]; link.Receiver == one.Receiver && link.In == one.In {
			count++
		}
	}
	return count
}

// stoppedAfter reports whether process p has no queues to fill once a send is taken.
func (r *Runner) stoppedAfter(send Step, p int) bool {
	state := r.Nodes[p].State
	if state.Stopped || p != send.Process {
		return state.Stopped
	}
	// An error is the run's only if the run takes the step.
	next, err := r.Table.Next(state, send.effect(automaton.Nothing))
	return err != nil || next.Stopped
}

// CanSuffer reports whether the budgets and the state of process p allow a fault to strike it now.
func (r *Runner) CanSuffer(p int, fault spec.Fault) bool {
	return *r.Budget.Of(fault) > 0 && !r.System.Reliable(p) && r.Nodes[p].State.MaySuffer(fault)
}

// Fit returns the nearest step that the budgets and the state of its process allow. The step must not
// be a fault in place of a step, and its input must be one that a restart can follow.
func (r *Runner) Fit(step Step) Step {
	p, state := step.Process, r.Nodes[step.Process].State
	if step.Fault != spec.NoFault && !r.CanSuffer(p, step.Fault) {
		step.Fault = spec.NoFault
		step.Again = 0
	}
	step.ThenRestart = step.ThenRestart && r.CanSuffer(p, spec.Restart)
	wanted, parts := step.Split, state.Parts()
	step.Split = nil
	if parts == nil {
		return step
	}
	wanted = cmp.Or(wanted, &spec.Split{})
	split := spec.Split{Crashes: wanted.Crashes && !step.ThenRestart && r.CanSuffer(p, spec.Crash)}
	var sent []int
	for i, port := range parts {
		lastChance := sent == nil && i == len(parts)-1
		if (split.Crashes || step.ThenRestart) && slices.Contains(wanted.Unsent, port) && !lastChance {
			split.Unsent = append(split.Unsent, port)
		} else {
			sent = append(sent, port)
		}
	}
	if step.Fault != spec.NoFault {
		split.Struck = sent[max(0, slices.Index(sent, wanted.Struck))]
	}
	if step.Fault != spec.NoFault || split.Crashes || split.Unsent != nil {
		step.Split = &split
	}
	return step
}
