package spec

// A send on several ports is one step, but a real system sends its messages one by one. So a fault
// divides it, unless it is atomic. A loss or a duplicate strikes one port. A crash or a restart can
// come when the message is out on some ports and not on others. The order of the ports is unknown,
// so those may be any.
//
// Say that a process sends on ports 0 and 1. A loss can strike 0 or 1. A crash within the step can
// leave 0 unsent, or 1, or neither. To leave both unsent is to crash before the step.

import (
	"fmt"
	"iter"
	"slices"
)

// A Split says how the faults of a step divide a send on several ports. It is never changed.
type Split struct {
	// Struck is the output port whose message [Step.Fault] alters, if the step has such a fault.
	Struck int
	// Crashes makes the process crash within the step, as [Step.ThenRestart] makes it restart.
	Crashes bool
	// Unsent lists the output ports that the crash or the restart comes too soon for, in rising order.
	Unsent []int
}

// Divisible reports whether a fault can divide an action of a process that has the given ports.
func (a *Action) Divisible(ports Ports) bool {
	several := a.Port == All && len(ports.Out) > 1 || a.Port == Several && len(a.Ports) > 1
	return a.Kind == Send && several && !a.Atomic
}

// Parts returns the output ports of a divisible action in rising order, and nil for any other.
func (a *Action) Parts(ports Ports) []int {
	if !a.Divisible(ports) {
		return nil
	}
	if a.Port == Several {
		return slices.Sorted(slices.Values(a.Ports))
	}
	parts := make([]int, len(ports.Out))
	for port := range parts {
		parts[port] = port
	}
	return parts
}

// Splits yields each way to divide a send that has some [Action.Parts], when a fault alters it and
// then another strikes its process. Either may be none. A send that is not divided has a nil split.
func Splits(parts []int, alters, then Fault) iter.Seq[*Split] {
	return func(yield func(*Split) bool) {
		for unsent := range properSubsets(parts, then != NoFault) {
			split := Split{Crashes: then == Crash, Unsent: unsent}
			switch {
			case alters == NoFault && then != Crash && unsent == nil, parts == nil:
				if !yield(nil) {
					return
				}
			case alters == NoFault:
				if !yield(&split) {
					return
				}
			default:
				for _, split.Struck = range parts {
					if !slices.Contains(unsent, split.Struck) && !yield(new(split)) {
						return
					}
				}
			}
		}
	}
}

// properSubsets yields nil, and if all is true each other subset but the whole.
func properSubsets(items []int, all bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		// The flags count in binary.
		chosen := make([]bool, len(items))
		for subset := []int(nil); yield(subset) && all && len(items) > 0; {
			next := slices.Index(chosen, false)
			clear(chosen[:next])
			chosen[next] = true
			subset = nil
			for i, item := range items {
				if chosen[i] {
					subset = append(subset, item)
				}
			}
			if len(subset) == len(items) {
				return
			}
		}
	}
}

// fits checks the split of a step whose action has some parts.
func (split *Split) fits(step Step, parts []int) error {
	isPart := func(port int) bool { return slices.Contains(parts, port) }
	problem := ""
	switch {
	case parts == nil:
		problem = "is not about to send on several ports, or its send is atomic"
	case split.Crashes && step.ThenRestart:
		problem = "cannot both crash and restart"
	case split.Unsent != nil && step.Then() == NoFault:
		problem = "leaves ports unsent with no crash or restart"
	case slices.ContainsFunc(split.Unsent, func(port int) bool { return !isPart(port) }):
		problem = "leaves a port unsent that is not one of the send's"
	case step.Fault != NoFault && (!isPart(split.Struck) || slices.Contains(split.Unsent, split.Struck)):
		problem = "does not send on the port that the fault strikes"
	default:
		return nil
	}
	return fmt.Errorf("%w: process %d %s", ErrImpossible, step.Process, problem)
}

// Routes returns the links on which a step queues the message of a send, and those on which it
// queues it again. A fault on a step with no split strikes every link.
func (n *Network) Routes(step Step, send Action) (first, again []int) {
	links := n.Reaches(step.Process, send)
	if step.Fault == NoFault && step.Split == nil {
		return links, nil
	}
	for _, link := range links {
		copies := n.CopiesOn(link, step)
		if copies > 0 {
			first = append(first, link)
		}
		if copies > 1 {
			again = append(again, link)
		}
	}
	return first, again
}

// Unsent is the number of copies on a link that a crash or a restart has kept a send from.
const Unsent = -1

// CopiesOn returns how often a step queues its message on a link of its send, or [Unsent].
func (n *Network) CopiesOn(link int, step Step) int {
	switch port, split := n.Links[link].Out, step.Split; {
	case split != nil && slices.Contains(split.Unsent, port):
		return Unsent
	case split != nil && port != split.Struck:
		return 1
	}
	return step.Fault.Copies()
}
