// Package scheduler is the random policy of `run` and `hunt`.
//
// It keeps a clock. Each message is due some time after its send, each process is
// ready some time after its last step, and each time-out rings some time after its
// receive began. A [Timing] draws those times, and whatever comes first happens
// first. Every time is finite, so every process, port and message gets its turn.
//
// A process that could only go round a silent cycle sleeps until a message is due.
// So no step is spent on waiting, and a step costs nothing for the processes that
// it does not touch.
package scheduler

import (
	"math/rand/v2"
	"slices"

	"mcheck/internal/run"
	"mcheck/spec"
)

// missOdds is the inverse of the chance that a try which may time out misses a message that is due.
const missOdds = 16

// A Scheduler is a [run.Policy]. It can serve one run after another.
type Scheduler struct {
	runner *run.Runner
	random *rand.Rand
	timing Timing
	faults faultPlan

	// lossRate and forgeryRate are the chances, in sixteenths, that a lossy or a forged message is kept back in this run.
	lossRate, forgeryRate int

	// senders counts the links into each port of each process of the network.
	senders [][]int
	network *spec.Network

	now       Time
	processes []process
	order     tournament
}

// A process has the times of one process of the run.
type process struct {
	// ready is the earliest time of its next step.
	ready Time
	// mail is when the first message on an offered port is due.
	mail Time
	// unprompted is when it takes a step that needs no message.
	unprompted Time

	// lull counts its unprompted turns since it last sent or received.
	lull int
	// silent tells that it was last seen to go round a silent cycle.
	silent bool
	// stalled lists the senders that wait for room in its queues.
	stalled []int
}

// New returns a scheduler for a runner's runs, which draws from random.
func New(runner *run.Runner, random *rand.Rand) *Scheduler {
	return &Scheduler{runner: runner, random: random}
}

// Begin takes over a run in any state.
func (s *Scheduler) Begin(timing Timing, faults []Fault) {
	nodes := s.runner.Nodes
	s.timing = timing
	s.faults.reset(faults)
	s.now = 0
	s.drawRates()
	s.countSenders()
	s.processes = slices.Grow(s.processes[:0], len(nodes))[:len(nodes)]
	s.order.reset(len(nodes))
	for p := range nodes {
		s.processes[p] = process{stalled: s.processes[p].stalled[:0]}
		for _, queue := range nodes[p].Queues {
			for at := range queue {
				queue[at].Turn = 0
				s.setDue(queue, at, true)
			}
		}
		s.plan(p)
	}
}

func (s *Scheduler) countSenders() {
	if s.network == s.runner.System.Network {
		return
	}
	s.network = s.runner.System.Network
	s.senders = nil
	for _, ports := range s.network.Ports {
		s.senders = append(s.senders, make([]int, len(ports.In)))
	}
	for _, link := range s.network.Links {
		s.senders[link.Receiver][link.In]++
	}
}

// headIsDueFirst reports whether no message of a queue is due before the first, as on one link that keeps order.
func (s *Scheduler) headIsDueFirst(p, port int, head *run.Packet) bool {
	return s.runner.System.Model.Delay == spec.FIFO && s.senders[p][port] == 1 &&
		!s.runner.System.Model.Repeats() && head.Turn != Never
}

// setDue draws the time at which a queued message is due.
func (s *Scheduler) setDue(queue []run.Packet, at int, old bool) {
	system := &s.runner.System
	packet := &queue[at]
	if packet.Passage != spec.Sure && s.keepsBack(packet) {
		return
	}
	packet.Turn = s.timing.Due(s.now, &system.Network.Links[packet.Link], old)
	if !system.Model.Delay.Orders(packet.Passage) {
		return
	}
	for older := at - 1; older >= 0; older-- {
		if queue[older].Link == packet.Link && queue[older].Turn != Never {
			packet.Turn = max(packet.Turn, queue[older].Turn)
			return
		}
	}
}

// plan sets the times of a process that has come to a new state.
func (s *Scheduler) plan(p int) {
	node, process := &s.runner.Nodes[p], &s.processes[p]
	action := &node.State.Action
	process.ready = s.timing.Ready(s.now, p, action.Kind)
	process.mail = Never
	process.unprompted = Never
	switch {
	case action.Kind == spec.Receive:
		_, _, process.mail = s.firstDue(p, action.Ports)
		if action.Timeout == spec.Early {
			process.unprompted = min(s.timing.Alarm(s.now, p), s.nextPortDue(node))
		}
	case action.Kind == spec.Upon:
		s.planRules(p)
	case !action.Kind.Stopped():
		process.unprompted = s.now
	}
	s.reorder(p)
}

func (s *Scheduler) reorder(p int) {
	process := &s.processes[p]
	s.order.set(p, max(process.ready, min(process.mail, process.unprompted)))
}

// firstDue finds the message that is due first on any of the ports. It returns the
// position of its port in the list, and its position in the queue.
func (s *Scheduler) firstDue(p int, ports []int) (n, at int, due Time) {
	node := &s.runner.Nodes[p]
	due = Never
	if node.Mail == 0 {
		return 0, run.Nothing, due
	}
	at = run.Nothing
	for try, port := range ports {
		queue := node.Queues[port]
		if len(queue) > run.LongQueue && s.headIsDueFirst(p, port, &queue[0]) {
			queue = queue[:1]
		}
		for i := range queue {
			if queue[i].Turn < due {
				n = try
				at = i
				due = queue[i].Turn
			}
		}
	}
	return n, at, due
}

// nextPortDue returns when a process that polls its ports in turn should go on to the
// next: when a message is due on any of them. That is Never if its time-out does more.
func (s *Scheduler) nextPortDue(node *run.Node) Time {
	state := node.State
	if node.Mail == 0 || len(state.Action.Ports) == len(node.Queues) {
		return Never
	}
	if s.runner.Table.Breaks(state) {
		return Never
	}
	due := Never
	for _, queue := range node.Queues {
		for i := range queue {
			due = min(due, queue[i].Turn)
		}
	}
	return due
}

// Move gives one process its turn, unless the run is at rest or stranded by the capacity or a bound.
func (s *Scheduler) Move() bool {
	struck := s.interrupt(s.runner.Steps + 1)
	if struck {
		return true
	}
	p, when := s.order.first()
	if when == Never {
		return s.moveWhenNothingIsDue()
	}
	s.now = max(s.now, when)
	switch action := &s.runner.Nodes[p].State.Action; {
	case action.Kind == spec.Send:
		s.send(p)
	case action.Kind == spec.Upon:
		s.takeRule(p)
	case s.processes[p].mail <= s.now:
		s.receive(p)
	default:
		s.moveUnprompted(p)
	}
	return true
}

func (s *Scheduler) send(p int) {
	step := run.Step{Process: p}
	if receiver, full := s.runner.Overflows(step); full {
		s.processes[receiver].stalled = append(s.processes[receiver].stalled, p)
		s.processes[p].unprompted = Never
		s.reorder(p)
		return
	}
	s.strikeSend(&step)
	first, second := s.runner.System.Model.Delay.Factors(step.Fault, step.Split != nil)
	if first > 1 {
		step.N = s.random.IntN(first)
	}
	if second > 1 {
		step.Again = s.random.IntN(second)
	}
	s.take(step)
}

func (s *Scheduler) receive(p int) {
	node := &s.runner.Nodes[p]
	action := &node.State.Action
	// A silent cycle is not walked while nothing is due, so where in it a message is
	// received would otherwise never vary.
	if s.processes[p].silent && action.Timeout == spec.Early && s.random.IntN(missOdds) == 0 {
		s.take(s.unpromptedStep(p))
		return
	}
	step := run.Step{Process: p}
	step.N, step.At, _ = s.firstDue(p, action.Ports)
	if s.runner.Finds(node.Queues[action.Ports[step.N]], step.At) != run.Nothing {
		s.cutShort(&step)
	}
	s.take(step)
}

// moveUnprompted takes a step that needs no message, or puts its process to sleep.
func (s *Scheduler) moveUnprompted(p int) {
	process := &s.processes[p]
	wait := s.wait(p, false)
	process.silent = wait.Silent
	if process.silent {
		_, _, due := s.firstDue(p, wait.Ports)
		if due > s.now {
			process.unprompted = due
			s.reorder(p)
			return
		}
	}
	step := s.unpromptedStep(p)
	if s.runner.Nodes[p].State.Action.Kind == spec.Emit {
		s.cutShort(&step)
	}
	s.take(step)
}

// wait returns how process p waits in silence, if it is found to. It looks twice as
// far ahead and half as often as a lull goes on, at a constant cost for each turn.
func (s *Scheduler) wait(p int, idle bool) spec.Wait {
	process := &s.processes[p]
	lull := process.lull
	process.lull++
	limit := 2*len(s.runner.Nodes[p].Queues) + 4
	if process.silent || lull&(lull-1) == 0 {
		limit += 2 * lull
	}
	return s.runner.Wait(p, idle, min(limit, spec.MaxWaitStates))
}

// unpromptedStep picks an option of a choice, or the port of a try that aims for nothing.
func (s *Scheduler) unpromptedStep(p int) run.Step {
	step := run.Step{Process: p, At: run.Nothing}
	switch action := &s.runner.Nodes[p].State.Action; action.Kind {
	case spec.Choose:
		step.N = s.random.IntN(action.Options)
	case spec.Receive:
		step.N = s.random.IntN(action.Tries())
	}
	return step
}

// take takes a step, or else another in its place if a bound leaves it out. It reports whether it has taken one.
func (s *Scheduler) take(step run.Step) bool {
	r := s.runner
	taken := r.Try(step) || r.Err == nil && s.avoidBound(step)
	if taken && r.Err == nil {
		s.replan()
	}
	return taken || r.Err != nil
}

// replan sets the times of all that the last step has changed.
func (s *Scheduler) replan() {
	r := s.runner
	p := r.Last.Process
	process := &s.processes[p]
	received := r.Last.At != run.Nothing
	if received || r.Last.Sends() || r.Last.Fault != spec.NoFault {
		process.lull = 0
		process.silent = false
	}
	if received && r.Last.Received.Passage != spec.Sure {
		s.repeatOrRetire()
	}
	for _, arrival := range r.Last.Arrivals {
		s.arrive(arrival)
	}
	if received || r.Nodes[p].State.Stopped {
		for _, sender := range process.stalled {
			s.plan(sender)
		}
		process.stalled = process.stalled[:0]
	}
	s.plan(p)
}

// arrive gives a new message its time, and lets its receiver know.
func (s *Scheduler) arrive(arrival run.Arrival) {
	p := arrival.Process
	node, process := &s.runner.Nodes[p], &s.processes[p]
	queue := node.Queues[arrival.Port]
	s.setDue(queue, arrival.At, false)
	due := queue[arrival.At].Turn
	switch action := &node.State.Action; {
	case node.State.Offers(arrival.Port), action.Kind == spec.Upon:
		process.mail = min(process.mail, due)
	case process.silent:
		process.unprompted = min(process.unprompted, due)
	case action.Kind == spec.Receive && action.Timeout == spec.Early:
		process.unprompted = min(process.unprompted, s.nextPortDue(node))
	}
	s.reorder(p)
}

// moveWhenNothingIsDue fires an accurate time-out, or finds that the run is over.
func (s *Scheduler) moveWhenNothingIsDue() bool {
	r := s.runner
	if r.Table.IdleWaits() && r.Idle() {
		fired := s.timeOut()
		if fired {
			return true
		}
	}
	atRest := r.Settle()
	if atRest || s.Stranded() != Nobody || r.Bounds != "" {
		return false
	}
	// A sleeper has yet to come to where it blocks, so that the time-outs of others can fire.
	var sleepers []int
	for p := range r.Nodes {
		if !r.Idles(p) {
			sleepers = append(sleepers, p)
		}
	}
	if len(sleepers) == 0 {
		return false
	}
	s.take(s.unpromptedStep(sleepers[s.random.IntN(len(sleepers))]))
	return true
}

// timeOut fires an accurate time-out that leads to something, and reports whether there is one.
func (s *Scheduler) timeOut() bool {
	nodes := s.runner.Nodes
	var waiting []int
	for p := range nodes {
		if nodes[p].State.Action.WaitsForIdle() {
			waiting = append(waiting, p)
		}
	}
	for len(waiting) > 0 {
		at := s.random.IntN(len(waiting))
		p := waiting[at]
		wait := s.wait(p, true)
		if (!wait.Silent || nodes[p].HasMail(wait.Ports)) && s.take(s.unpromptedStep(p)) {
			return true
		}
		last := len(waiting) - 1
		waiting[at] = waiting[last]
		waiting = waiting[:last]
	}
	return false
}

// Nobody is the index of no process.
const Nobody = -1

// Stranded returns a process that waits to send, or [Nobody]. Once the scheduler has
// nothing left to do, only the capacity or a bound can be what it waits for.
func (s *Scheduler) Stranded() int {
	return slices.IndexFunc(s.runner.Nodes, func(node run.Node) bool {
		return node.State.Action.Kind == spec.Send && !node.State.Owner.Byzantine
	})
}
