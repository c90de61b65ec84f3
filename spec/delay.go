package spec

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
)

// Delay is a delay mode: [Any], [FIFO] or [UpTo] a bound.
type Delay int

const (
	// Any allows every delay factor. A queue is a multiset.
	Any Delay = 0
	// FIFO allows every delay factor that keeps each link in order.
	FIFO Delay = -1

	// MaxDelay is the largest bound that a mode may have.
	MaxDelay = 10_000
)

// UpTo allows the delay factors 0 to bound.
func UpTo(bound int) Delay { return Delay(bound + 1) }

// Bound returns the largest delay factor, if the mode has one.
func (d Delay) Bound() (bound int, bounded bool) { return max(0, int(d)-1), d > 0 }

// ParseDelay reads "any", "fifo" or a bound.
func ParseDelay(text string) (Delay, error) {
	switch text {
	case "any":
		return Any, nil
	case "fifo":
		return FIFO, nil
	}
	bound, err := strconv.Atoi(text)
	if err != nil || bound < 0 || bound > MaxDelay {
		return Any, fmt.Errorf("a delay is fifo, any or a number from 0 to %d, not %q", MaxDelay, text)
	}
	return UpTo(bound), nil
}

func (d Delay) String() string {
	if bound, bounded := d.Bound(); bounded {
		return strconv.Itoa(bound)
	}
	if d == FIFO {
		return "fifo"
	}
	return "any"
}

// MarshalText writes what [ParseDelay] reads.
func (d Delay) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is [ParseDelay].
func (d *Delay) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDelay(string(text))
	return err
}

// Add puts a pair into a queue of this mode. Order that the mode cannot
// observe is normalised, so that equal queues are equal slices.
func (d Delay) Add(q Queue, pair Pair) Queue { return d.insert(slices.Clip(q), pair) }

// insert is [Delay.Add], but uses any room that the queue has.
func (d Delay) insert(q Queue, pair Pair) Queue {
	if d.Absorbs(q, pair) {
		return q
	}
	at := len(q)
	if _, bounded := d.Bound(); !bounded {
		at = sort.Search(len(q), func(i int) bool { return d.compare(q[i], pair) > 0 })
	}
	return slices.Insert(q, at, pair)
}

// compare orders pairs by link, and within a link by message unless that keeps order.
func (d Delay) compare(a, b Pair) int {
	if a.Link != b.Link || d.Orders(a.Passage) {
		return cmp.Compare(a.Link, b.Link)
	}
	return cmp.Compare(a.Message, b.Message)
}

// A Receipt is one outcome of a try of a port.
type Receipt struct {
	Pair Pair  // its Message is None if the try found nothing
	Rest Queue // the queue afterwards
}

// Receipts lists the distinct outcomes of one try of q.
func (d Delay) Receipts(q Queue) []Receipt {
	if _, bounded := d.Bound(); bounded {
		return []Receipt{{Pair{Message: q.First()}, q.Remove().decr()}}
	}
	var receipts []Receipt
	for i, pair := range q {
		if d.CanFind(q, i) {
			receipts = append(receipts, Receipt{pair, d.spend(slices.Clone(q), i)})
		}
	}
	return append(receipts, Receipt{Rest: q})
}

// Factors returns how many delay factors the first and the second copy of a send with a fault can
// have. It is 1 for a copy that is not made. A send that is divided keeps its other ports.
func (d Delay) Factors(fault Fault, divided bool) (first, second int) {
	bound, _ := d.Bound()
	if fault.Copies() == 0 && !divided {
		return 1, 1
	}
	return 1 + bound, 1 + bound*(fault.Copies()/2)
}
