package spec

// Papers say "upon 2f + 1 votes for v". An [Upon] step has such rules, and takes one that is true.
// A rule reads the queues and takes nothing out of them, so the process need not store who has
// voted, and more mail never makes a rule false. As a message may be slow, the step may also wait.
//
// Say that port 0 holds ("vote", "a"), and that port 1 holds ("vote", "a") and ("vote", "b"). A quorum
// of two for "a" is met. One of two for any vote is met too, but one of three is not: ports count, not messages.

import "slices"

// A Rule is true when all its quorums are met. One with none is always true.
type Rule struct {
	// Label names the rule in traces. For fairness, the rules of a process with one label are one rule.
	Label   Message
	Quorums []Quorum
}

// NeedsMail reports whether the rule is false on empty queues.
func (r Rule) NeedsMail() bool { return len(r.Quorums) > 0 }

// A Quorum is met when Count of its input ports hold a message that matches. Ports are in rising order.
type Quorum struct {
	Count   int
	Ports   []int
	Pattern Message
	// Matches is a pure function. If it is nil, only the pattern itself matches.
	Matches func(pattern, message Message) bool
}

// Accepts reports whether a message matches, whatever its port.
func (q *Quorum) Accepts(message Message) bool {
	return message == q.Pattern || q.Matches != nil && q.Matches(q.Pattern, message)
}

// A Vote is a queued message that counts towards a quorum.
type Vote struct {
	Port int
	Pair
}

// Votes has one vote for each port that counts. The surest come first, and so a forged one last.
func (q *Quorum) Votes(queues []Queue) (votes []Vote) {
	for _, vote := range q.allVotes(queues) {
		if !slices.ContainsFunc(votes, func(other Vote) bool { return other.Port == vote.Port }) {
			votes = append(votes, vote)
		}
	}
	return votes
}

func (q *Quorum) allVotes(queues []Queue) (votes []Vote) {
	for _, port := range q.Ports {
		for _, pair := range queues[port] {
			if q.Accepts(pair.Message) {
				votes = append(votes, Vote{port, pair})
			}
		}
	}
	slices.SortStableFunc(votes, func(a, b Vote) int { return int(a.Passage) - int(b.Passage) })
	return votes
}

// Heard returns just enough votes to make the rule true, and whether there are enough.
func (r Rule) Heard(queues []Queue) (votes []Vote, enough bool) {
	for _, quorum := range r.Quorums {
		found := quorum.Votes(queues)
		if len(found) < quorum.Count {
			return nil, false
		}
		for _, vote := range found[:quorum.Count] {
			if !slices.Contains(votes, vote) {
				votes = append(votes, vote)
			}
		}
	}
	return votes, true
}

// isSure reports whether messages that are sure to arrive make the rule true.
func (r Rule) isSure(queues []Queue) bool {
	votes, enough := r.Heard(queues)
	return enough && !slices.ContainsFunc(votes, func(vote Vote) bool { return vote.Passage != Sure })
}

// ways lists sets of lossy messages, each of which would make the rule true with those that are
// sure to arrive. Every such set contains one of them.
func (r Rule) ways(queues []Queue) [][]Vote {
	ways := [][]Vote{nil}
	for _, quorum := range r.Quorums {
		var lossy []Vote
		sure := map[int]bool{}
		for _, vote := range quorum.allVotes(queues) {
			if vote.Passage == Sure {
				sure[vote.Port] = true
			} else if vote.Passage == Lossy && !sure[vote.Port] {
				lossy = append(lossy, vote)
			}
		}
		var longer [][]Vote
		for _, way := range ways {
			longer = appendWays(longer, way, lossy, quorum.Count-len(sure))
		}
		ways = longer
	}
	return ways
}

// appendWays appends a way with each choice of so many more votes from different ports.
func appendWays(ways [][]Vote, way, votes []Vote, lacking int) [][]Vote {
	if lacking <= 0 {
		return append(ways, way)
	}
	for i, vote := range votes {
		others := slices.DeleteFunc(slices.Clone(votes[i:]), func(other Vote) bool { return other.Port == vote.Port })
		ways = appendWays(ways, append(slices.Clip(way), vote), others, lacking-1)
	}
	return ways
}
