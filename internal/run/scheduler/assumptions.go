package scheduler

// Rules, messages that stay, and bounds.
//
// A process hears a message once that is due. A rule that needs no message is like a time-out, so it
// mostly waits for an alarm. A message that is lost or never sent on by a traitor is never due.

import (
	"slices"

	"mcheck/internal/run"
	"mcheck/spec"
)

// repeatOdds is the inverse of the chance that a message which stays comes again.
const repeatOdds = 8

// drawRates makes runs differ in how much they lose.
func (s *Scheduler) drawRates() {
	if s.runner.System.Model.Repeats() {
		s.lossRate = 1 + s.random.IntN(8)
		s.forgeryRate = s.random.IntN(13)
	}
}

// keepsBack decides whether a send of a message that stays brings no new time at which it is due.
func (s *Scheduler) keepsBack(packet *run.Packet) bool {
	isNew, rate := packet.Turn == 0, s.lossRate
	if packet.Passage == spec.Forged {
		rate = s.forgeryRate
	}
	switch {
	case !isNew && packet.Turn != Never:
		return true
	case s.random.IntN(16) < rate:
		packet.Turn = Never
		return true
	}
	return false
}

// repeatOrRetire follows the receipt of a message that stays.
func (s *Scheduler) repeatOrRetire() {
	last := &s.runner.Last
	queue := s.runner.Nodes[last.Process].Queues[last.Tried]
	at := slices.Index(queue, last.Received)
	if at < 0 {
		return // The process has stopped.
	}
	// A later copy that was due has been received in the form of this one.
	for i := at; i < len(queue); i++ {
		if queue[i].Link == queue[at].Link && queue[i].Message == queue[at].Message && queue[i].Turn <= s.now {
			queue[i].Turn = Never
		}
	}
	if s.random.IntN(repeatOdds) == 0 {
		queue[at].Turn = s.timing.Alarm(s.now, last.Process) + 1
	}
}

// planRules is plan for a process that has come to an upon.
func (s *Scheduler) planRules(p int) {
	process := &s.processes[p]
	process.mail = s.now
	if slices.ContainsFunc(s.runner.Nodes[p].State.Action.Rules, needsNoMessage) {
		process.unprompted = s.timing.Alarm(s.now, p)
	}
}

func needsNoMessage(rule spec.Rule) bool { return !rule.NeedsMail() }

// takeRule takes a rule that is true by now, or has process p wait for its next message or its alarm.
func (s *Scheduler) takeRule(p int) {
	r, process := s.runner, &s.processes[p]
	rules := r.Nodes[p].State.Action.Rules
	process.mail = Never
	candidates := r.TrueRules(p, func(packet *run.Packet) bool {
		if packet.Turn > s.now {
			process.mail = min(process.mail, packet.Turn)
		}
		return packet.Turn <= s.now
	})
	if process.unprompted <= s.now {
		process.unprompted = Never
	} else if s.random.IntN(missOdds) != 0 {
		candidates = slices.DeleteFunc(candidates, func(n int) bool { return needsNoMessage(rules[n]) })
	}
	s.reorder(p)
	s.random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	for i := 0; i < len(candidates) && r.Err == nil; i++ {
		if taken := r.Try(run.Step{Process: p, N: candidates[i], At: run.Nothing}); taken {
			s.replan()
			return
		}
	}
}

// avoidBound follows a step that was left out. It takes another option of a choice, and reports whether it
// could. Otherwise the message that the step found, or else the step itself, is put off for ever.
func (s *Scheduler) avoidBound(step run.Step) (taken bool) {
	r, p := s.runner, step.Process
	node, process := &r.Nodes[p], &s.processes[p]
	action := &node.State.Action
	for others := action.Options - 1; others > 0 && r.Err == nil; others-- {
		step.N = (step.N + 1) % action.Options
		if r.Try(step) {
			return true
		}
	}
	if step.At != run.Nothing && action.Kind == spec.Receive {
		node.Queues[r.Last.Tried][step.At].Turn = Never
		_, _, process.mail = s.firstDue(p, action.Ports)
	} else {
		process.unprompted = Never
	}
	s.reorder(p)
	return false
}
