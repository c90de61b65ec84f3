// Package spec is the formal model of Burns's "A Formal Model for Message
// Passing Systems" (1980): processes, queues, the communication relation,
// schedules and the transition function.
//
// It is the reference for everything else in mcheck, so it is written to be
// read beside the report, not to be fast. [System.Apply] is the report's
// transition function; [System.Successors] lists what a delay mode allows.
package spec

import "context"

// A Message is a value in transit. Equal strings are the same message.
type Message string

const (
	// None is the report's NONE: what a receive returns when nothing is ready.
	None Message = ""
	// Crashed is the failure detector's notice.
	Crashed Message = "CRASHED"
)

// A Process is a deterministic automaton. Its methods are pure functions and
// may be called from several goroutines at once.
//
// An error means that the model is unusable and ends the check. A process that
// breaks an assertion returns a state whose action is [Failed] instead.
type Process interface {
	// Start returns the initial state.
	Start() (State, error)
	// Next returns the state that follows the action of from.
	Next(from State, input Input) (State, error)
}

// A Restarter is a process with memory that survives a restart. Any other
// process restarts in its initial state.
type Restarter interface {
	Restart(from State) (State, error)
}

// A State is a process state, taken just before an action.
type State struct {
	// Key holds all that the process remembers. States of one process with the
	// same Key and Public must have the same Action and the same future.
	Key string
	// Action is the step that the process takes next.
	Action Action
	// Public is the part that properties see.
	Public string
	// Elected marks the report's elected states.
	Elected bool

	// Printed, Failure and Ran tell of the step that led here. They are no part of
	// the state's identity.
	Printed []string
	Failure *Error
	Ran     Points
}

// Kind is the sort of step that a state takes.
type Kind uint8

// The report's three kinds of step, the added choice, the two ways to stop, the step that tells the
// observers of an event, and the one that takes a [Rule].
const (
	Local Kind = iota
	Send
	Receive
	Choose
	Returned
	Failed
	Emit
	Upon

	// KindCount is the number of kinds, for tables and tests that must cover them all.
	KindCount

	// Beyond is no kind of step, since no run comes to it; see [BeyondBound].
	Beyond
)

// Stopped reports whether only idle steps remain.
func (k Kind) Stopped() bool { return k == Returned || k == Failed || k == Beyond }

// Outputs reports whether the step tells something to other processes or to the monitors.
func (k Kind) Outputs() bool { return k == Send || k == Emit }

// Timeout says what a receive does when its try finds nothing.
type Timeout uint8

const (
	// Early passes None to the process: the report's receive.
	Early Timeout = iota
	// Never leaves the process where it is, to try again.
	Never
	// WhenIdle is Early once the whole system is idle, and Never until then.
	WhenIdle
)

// The ports of a send that has more than one.
const (
	// All stands for every output port.
	All = -1
	// Several stands for the output ports in [Action.Ports].
	Several = -2
)

// An Action is one step. Ports are positions in [Ports.Out] or [Ports.In].
type Action struct {
	Kind Kind

	Port    int     // Send: the output port, All or Several
	Message Message // Send: the message. Emit: the event.
	// Atomic keeps a fault from dividing a Send on several ports; see [Split].
	Atomic bool

	// Ports are the input ports that a Receive offers, of which the schedule picks one; or the
	// output ports of a Send on Several. [Model.Enter] drops a port that is named again.
	Ports   []int
	Timeout Timeout // Receive

	Options int // Choose: how many, at least one

	// Rules are those of an Upon. A Receive may have one, which its time-out counts as taking, for fairness.
	Rules []Rule
}

// Tries is the number of ways to take a receive step. With no ports on offer
// there is one, and it finds nothing.
func (a *Action) Tries() int { return max(1, len(a.Ports)) }

// NeedsMessage reports whether the action is a receive that only a message can end.
// An accurate time-out ends one too if the system is idle.
func (a *Action) NeedsMessage(idle bool) bool {
	return a.Kind == Receive && (a.Timeout == Never || a.Timeout == WhenIdle && !idle)
}

// Blocks reports whether the process has stopped, or goes on only by a message, an accurate time-out or a rule.
func (a *Action) Blocks() bool { return a.Kind.Stopped() || a.Kind == Upon || a.NeedsMessage(false) }

// WaitsForIdle reports whether the action is a receive with an accurate time-out.
func (a *Action) WaitsForIdle() bool { return a.Kind == Receive && a.Timeout == WhenIdle }

// Input is what a step tells the process. It is zero after a send, a local
// step and a try that found nothing.
type Input struct {
	Port    int     // Receive: the input port that held Message
	Message Message // Receive
	Choice  int     // Choose: the option. Upon: the rule.
}

// Self is what a process knows of its place in the system.
type Self struct {
	Index, ID, N int
	Ports        Ports
	// Role is the name of its role, if the model has roles.
	Role string
	// Settings are those of the model.
	Settings Settings
	// Context is nil, or ends when the process's answers are no longer wanted.
	// A process whose steps are slow should then fail with its cause.
	Context context.Context
}
