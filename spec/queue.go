package spec

import "slices"

// A Pair is a message with its delay factor.
type Pair struct {
	Message Message
	Delay   int
	// Link is the position in [Network.Links] of the link that carried the
	// message. It is 0 unless [Model.KeepsLinks], so that equal queues merge.
	Link    int
	Passage Passage
}

// A Queue is an input queue. Queues share memory, so no exported method changes one in place.
type Queue []Pair

// Add appends a pair.
func (q Queue) Add(pair Pair) Queue { return append(slices.Clip(q), pair) }

// Ready returns the position of the first pair without delay, or -1.
func (q Queue) Ready() int {
	return slices.IndexFunc(q, func(pair Pair) bool { return pair.Delay == 0 })
}

// First returns the first ready message, or None.
func (q Queue) First() Message {
	if i := q.Ready(); i >= 0 {
		return q[i].Message
	}
	return None
}

// Remove drops the first ready message, if there is one.
func (q Queue) Remove() Queue { return slices.Clone(q).remove() }

func (q Queue) remove() Queue {
	if i := q.Ready(); i >= 0 {
		return q.cut(i, i+1)
	}
	return q
}

// Decr lowers every non-zero delay by one.
func (q Queue) Decr() Queue { return slices.Clone(q).decr() }

func (q Queue) decr() Queue {
	for i := range q {
		q[i].Delay = max(0, q[i].Delay-1)
	}
	return q
}

// cut drops the pairs from first up to end, in place. It moves only those before them, which are usually few.
func (q Queue) cut(first, end int) Queue {
	copy(q[end-first:end], q[:first])
	return q[end-first:]
}
