package spec

// A run is admissible, which is the report's word for fair, if it keeps three rules:
//
//  1. Every process takes a step again and again.
//  2. A port that is on offer again and again is tried again and again.
//  3. A message that a try could find again and again is found in the end.
//
// All three have one form. A step requests some duties and grants others, and a run that
// requests a duty infinitely often must grant it infinitely often.
//
// Say that a process offers ports 0 and 1 for ever, while "m" waits on port 1. A loop that
// tries only port 0 requests a try of port 1, and never grants it. A loop that also tries
// port 1, but finds nothing there, requests the receipt of "m". Neither is admissible.
//
// Rule 3 is about messages that are sure to arrive. Rules and lossy links add these:
//
//  4. A [Rule] that is true again and again is taken again and again.
//  5. A lossy message that is sent again and again, to a port that is tried again and again, is
//     received again and again. It is then sure to arrive, and counts for rule 4.
//  6. A lossy message that is received again and again is sent again and again.
//
// Rule 5 has two premises. So a request may have a proviso: it binds only a run that grants some other
// duties infinitely often. A lossy send requests its receipt, provided that the port is tried.
//
// A traitor has no duties, and its messages bring none.

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// A Duty is a turn of a process if Port is [AnyStep]. With a real port it is a try of that if Message
// is None, and otherwise the receipt of that message over that link.
type Duty struct {
	Process, Port int
	Link          int
	Message       Message
	// proviso encodes the duties on which a request depends; see [Duty.Terms].
	proviso string
}

// The ports of the duties that have none.
const (
	// AnyStep is that of the duty that a process takes a step.
	AnyStep = -1 - iota
	// aRule is that of the duty to take the rule whose label is Message.
	aRule
	// aSend is that of the duty to send Message over Link.
	aSend
)

func ruleOf(p int, rule Rule) Duty { return Duty{Process: p, Port: aRule, Message: rule.Label} }

// IsOfRule reports whether the duty is to take a [Rule].
func (d Duty) IsOfRule() bool { return d.Port == aRule }

func sendOf(pair Pair) Duty { return Duty{Port: aSend, Link: pair.Link, Message: pair.Message} }

// provided returns a request that binds only a run that grants all of some duties.
func (d Duty) provided(given ...Duty) Duty {
	var encoded []byte
	for _, duty := range given {
		encoded = appendText(appendInts(encoded, duty.Process, duty.Port, duty.Link), string(duty.Message))
	}
	d.proviso = string(encoded)
	return d
}

// Terms returns what a request asks for, and the duties that a run must grant for it to bind.
func (d Duty) Terms() (owed Duty, given []Duty) {
	rest := []byte(d.proviso)
	number := func() int {
		value, size := binary.Varint(rest)
		rest = rest[size:]
		return int(value)
	}
	for len(rest) > 0 {
		duty := Duty{Process: number(), Port: number(), Link: number()}
		length := number()
		duty.Message, rest = Message(rest[:length]), rest[length:]
		given = append(given, duty)
	}
	d.proviso = ""
	return d, given
}

// IsMet reports whether a loop that grants some duties does all that a request asks of it.
func (d Duty) IsMet(granted func(Duty) bool) bool {
	owed, given := d.Terms()
	return granted(owed) || slices.ContainsFunc(given, func(duty Duty) bool { return !granted(duty) })
}

// TurnOf is the duty of rule 1, which is always requested.
func TurnOf(p int) Duty { return Duty{Process: p, Port: AnyStep} }

// TryOf is the duty of rule 2.
func TryOf(p, port int) Duty { return Duty{Process: p, Port: port} }

// Requests returns the duties that process p requests by taking an action, whatever its queues hold.
func (a *Action) Requests(p int) (requests []Duty) {
	if a.Kind == Receive {
		for _, port := range a.Ports {
			requests = append(requests, TryOf(p, port))
		}
	}
	return requests
}

// DutiesOfTry returns the duties of a try of a port that could find any of some pairs, and finds
// one or none. Under a delay bound every message is found in time, so rule 3 needs no duty.
func (d Delay) DutiesOfTry(p, port int, findable []Pair, found Pair) (requests, grants []Duty) {
	grants = []Duty{TryOf(p, port)}
	if _, bounded := d.Bound(); bounded {
		return nil, grants
	}
	for _, pair := range findable {
		if pair.Message != None && pair.Passage == Sure {
			requests = append(requests, receiptOf(p, port, pair))
		}
	}
	if found.Message != None && found.Passage != Forged {
		grants = append(grants, receiptOf(p, port, found))
	}
	if found.Passage == Lossy {
		requests = append(requests, sendOf(found))
	}
	return requests, grants
}

func receiptOf(p, port int, pair Pair) Duty {
	return Duty{Process: p, Port: port, Link: pair.Link, Message: pair.Message}
}

// DutiesOfSend returns the duties of a send of process p. Only its lossy messages have any.
func (s *System) DutiesOfSend(p int, send Action) (requests, grants []Duty) {
	if !s.Model.Lossy {
		return nil, nil
	}
	for _, position := range s.Network.Reaches(p, send) {
		if pair, link := s.PairOf(position, send.Message), s.Network.Links[position]; pair.Passage == Lossy {
			requests = append(requests, receiptOf(link.Receiver, link.In, pair).provided(TryOf(link.Receiver, link.In)))
			grants = append(grants, sendOf(pair))
		}
	}
	return requests, grants
}

// RulesDue returns the requests of any step of process p at an [Upon], if it has some queues.
func (a *Action) RulesDue(p int, queues []Queue) (requests []Duty) {
	for _, rule := range a.Rules {
		for _, way := range rule.ways(queues) {
			var sends []Duty
			for _, vote := range way {
				sends = append(sends, sendOf(vote.Pair))
			}
			requests = append(requests, ruleOf(p, rule).provided(sends...))
		}
	}
	return requests
}

// Taking returns what process p grants by taking rule n of an action, if there is such a rule.
func (a *Action) Taking(p, n int) []Duty {
	if n >= len(a.Rules) {
		return nil
	}
	return []Duty{ruleOf(p, a.Rules[n])}
}

// Duties returns what a move of a node requests and grants, besides the turn of its process.
func (s *System) Duties(node Node, move Move) (requests, grants []Duty) {
	p, action := move.Process, node.State.Action
	switch {
	case node.Byzantine || move.Fault.Interrupts():
	case action.Kind == Send:
		return s.DutiesOfSend(p, action)
	case action.Kind == Upon:
		return action.RulesDue(p, node.Queues), action.Taking(p, move.N)
	case action.Kind == Receive && len(action.Ports) > 0:
		port := action.Ports[move.N%len(action.Ports)]
		var findable []Pair
		for _, receipt := range s.Model.Delay.Receipts(node.Queues[port]) {
			findable = append(findable, receipt.Pair)
		}
		var found Pair
		if move.Message != None {
			found = s.PairOf(move.Link, move.Message)
		}
		requests, grants = s.Model.Delay.DutiesOfTry(p, port, findable, found)
		requests = append(action.Requests(p), requests...)
	}
	if action.Kind == Receive && move.Message == None && !move.Fault.Interrupts() {
		grants = append(grants, action.Taking(p, 0)...)
	}
	return requests, grants
}

// LiteralDuties is [System.Duties] for a step of [System.Apply], its turn included. It is asked
// before the step. Where messages have finite delay factors, rule 3 needs no duty.
func (s *System) LiteralDuties(node Node, step Step) (requests, grants []Duty) {
	move := Move{Step: step}
	if action := node.State.Action; action.Kind == Receive && len(action.Ports) > 0 {
		queue := node.offered(step.N % len(action.Ports))
		if !s.Model.Repeats() {
			move.Message = queue.First()
			node.Queues = make([]Queue, len(node.Queues))
		} else if step.Finds > 0 && step.Finds <= len(queue) {
			move.Message, move.Link = queue[step.Finds-1].Message, queue[step.Finds-1].Link
		}
	}
	requests, grants = s.Duties(node, move)
	return requests, append(grants, TurnOf(step.Process))
}

// An Account adds up the duties of the steps of a loop, which is admissible if it owes none.
type Account struct {
	// requested keeps the order of the first requests.
	requested []Duty
	listed    map[Duty]bool
	granted   map[Duty]int
}

// NewAccount returns the account of a loop that has no steps yet.
func (s *System) NewAccount() *Account {
	a := &Account{listed: map[Duty]bool{}, granted: map[Duty]int{}}
	for p := range s.IDs {
		if !s.Byzantine(p) {
			a.Request(TurnOf(p))
		}
	}
	return a
}

// Request adds requests.
func (a *Account) Request(duties ...Duty) {
	for _, duty := range duties {
		if !a.listed[duty] {
			a.listed[duty] = true
			a.requested = append(a.requested, duty)
		}
	}
}

// Grant adds so many grants of each duty. A negative number takes grants back.
func (a *Account) Grant(times int, duties ...Duty) {
	for _, duty := range duties {
		a.granted[duty] += times
	}
}

// Granted reports whether some step grants a duty.
func (a *Account) Granted(duty Duty) bool { return a.granted[duty] > 0 }

// Owed lists the requests that bind and are never granted.
func (a *Account) Owed() []Duty {
	return slices.DeleteFunc(slices.Clone(a.requested), func(duty Duty) bool { return duty.IsMet(a.Granted) })
}

// Neglect says what a loop that owes a duty fails to do.
func (s *System) Neglect(d Duty) string {
	inspector := s.Model.Inspect()
	switch {
	case d.Port == AnyStep:
		return fmt.Sprintf("process %d takes no step in it", d.Process)
	case d.Port == aRule:
		return fmt.Sprintf("process %d can take the rule %s, and the loop never does", d.Process, inspector.Message(d.Message))
	case d.Port == aSend:
		return fmt.Sprintf("a process needs %s, which the loop never sends", inspector.Message(d.Message))
	case d.Message != None:
		return fmt.Sprintf("process %d is owed %s, which the loop never receives", d.Process, inspector.Message(d.Message))
	}
	return fmt.Sprintf("process %d offers port %s, which the loop never tries", d.Process, s.Network.Ports[d.Process].In[d.Port])
}
