package spec

// Over a lossy link, and from a Byzantine process, a message stays in its queue when it is received.
// It may so arrive any number of times, or never, and sending it again adds nothing.
//
// Under [Any], and from a Byzantine process, a link is thus the set of what was sent. Otherwise it is a
// list in which equal neighbours are one. The receipt of a message loses those before it. Say that a, a, b
// and c are sent. The link holds a, b, c. Once b is received it holds b, c, and b may come again.
//
// No delay factor describes such a message. So the queues of these models are always kept as the
// delay mode sees them, and a receive says what it finds; see [Step.Finds].

import (
	"errors"
	"fmt"
	"slices"
)

// Passage is what a link promises of a message.
type Passage uint8

const (
	// Sure messages arrive once, unless a fault of a budget strikes.
	Sure Passage = iota
	// Lossy ones arrive again and again if, and only if, they are sent again and again.
	Lossy
	// Forged ones come from a Byzantine process, which promises nothing.
	Forged
)

// Passage returns that of a message on a link. [Crashed] is the detector's, and no lossy link loses it.
func (s *System) Passage(link int, message Message) Passage {
	switch role := s.Group(s.Network.Links[link].Sender); {
	case role.Byzantine:
		return Forged
	case s.Model.Lossy && !role.Reliable && !(s.Model.Detector && message == Crashed):
		return Lossy
	}
	return Sure
}

// PairOf returns a message on a link as a queue holds it, with no delay.
func (s *System) PairOf(link int, message Message) Pair {
	if !s.Model.KeepsLinks() {
		return Pair{Message: message}
	}
	return Pair{Message: message, Link: link, Passage: s.Passage(link, message)}
}

// HasByzantine reports whether some role is Byzantine.
func (m *Model) HasByzantine() bool {
	return slices.ContainsFunc(m.Roles, func(role Role) bool { return role.Byzantine })
}

// Repeats reports whether some messages may stay in their queues when they are received.
func (m *Model) Repeats() bool { return m.Lossy || m.HasByzantine() }

// CheckLinks refuses the settings that have no meaning beside lossy links or a Byzantine role.
func (m *Model) CheckLinks() error {
	_, bounded := m.Delay.Bound()
	subject := "a Byzantine role"
	if m.Lossy {
		subject = "lossy links"
	}
	switch {
	case !m.Repeats():
	case m.HasByzantine() && !slices.ContainsFunc(m.Roles, func(role Role) bool { return !role.Byzantine }):
		return errors.New("every role is Byzantine, so there is no process to check")
	case m.Lossy && m.Lose+m.Duplicate > 0:
		return errors.New("lossy links lose and repeat messages without limit, so leave out lose and duplicate")
	case bounded:
		return fmt.Errorf("a numeric delay cannot go with %s, whose messages may never arrive; use any or fifo", subject)
	case m.Capacity > 0:
		return fmt.Errorf("a capacity cannot go with %s, where a message that is sent again takes no room", subject)
	}
	return nil
}

// Absorbs reports whether a queue of this mode is as it was after a pair is added.
func (d Delay) Absorbs(q Queue, pair Pair) bool {
	for i := len(q) - 1; i >= 0 && pair.Passage != Sure; i-- {
		if q[i].Link == pair.Link && (q[i] == pair || d.Orders(pair.Passage)) {
			return q[i] == pair
		}
	}
	return false
}

// Orders reports whether a link keeps messages of some passage in order.
func (d Delay) Orders(passage Passage) bool { return d == FIFO && passage != Forged }

// CanFind reports whether a try can find the pair at position i of a queue that [Delay.Add] has made.
// Of equal pairs it finds the first.
func (d Delay) CanFind(q Queue, i int) bool {
	for older := i - 1; older >= 0 && q[older].Link == q[i].Link; older-- {
		if q[older] == q[i] || d == FIFO && q[older].Passage == Sure {
			return false
		}
		if d != FIFO {
			break // Equal pairs are neighbours.
		}
	}
	return true
}

// Spent returns the span of such a queue that is gone once the pair at position i has been received.
func (d Delay) Spent(q Queue, i int) (first, end int) {
	first, end = i, i
	for first > 0 && d.Orders(q[i].Passage) && q[first-1].Link == q[i].Link {
		first--
	}
	if q[i].Passage == Sure {
		end++
	}
	return first, end
}

// spend takes out of such a queue, in place, what is gone once the pair at position i has been received.
func (d Delay) spend(q Queue, i int) Queue { return q.cut(d.Spent(q, i)) }
