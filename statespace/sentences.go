package statespace

// A result's facts as plain sentences, for a program that only passes them on.
// They name no option, since what a user can do about them is the caller's to say.

import (
	"fmt"
	"strings"
	"time"

	"mcheck/internal/text/words"
	"mcheck/spec"
)

func (r *Result) addSentences() {
	if r.Limit != nil {
		r.Reason = r.Limit.Error()
	}
	if r.Growth != nil && r.Limit.isOfSize() {
		r.Advice = describeGrowth(r.Growth)
	}
	for _, caveat := range r.Caveats {
		r.Warnings = append(r.Warnings, caveat.String())
	}
}

// isOfSize reports whether a smaller search would not have met the limit.
func (l *Limit) isOfSize() bool {
	switch l.Cause {
	case Interrupted, OutOfTime, TooManyStates, OutOfMemory, GraphTooLarge:
		return true
	}
	return false
}

func (l *Limit) Error() string {
	switch l.Cause {
	case QueueTooLong:
		return fmt.Sprintf("the queue of port %s of process %d grew past %d messages",
			spec.Printable(l.Port), l.Process, l.Value)
	case TooManyStates:
		return fmt.Sprintf("the search passed %d states", l.Value)
	case OutOfTime:
		return words.OutOfTime(time.Duration(l.Value))
	case OutOfMemory:
		return fmt.Sprintf("the tables of local states and queues, which must stay in memory, "+
			"outgrew the budget of %d MiB", l.Value>>20)
	case GraphTooLarge:
		return "the graph has too many states for liveness and the message count"
	case NoAdmissibleRun:
		return fmt.Sprintf("no admissible run without faults keeps every queue within the capacity of %d", l.Value)
	case UndecidedPastCapacity:
		return fmt.Sprintf("the capacity of %d strands a run that still owes %s, so that is neither proved nor refuted",
			l.Value, spec.Printable(l.Property))
	case UndecidedAtBound:
		return fmt.Sprintf("a run that still owes %s meets %s, so that is neither proved nor refuted",
			spec.Printable(l.Property), l.Bounds)
	case RuleLoop:
		return fmt.Sprintf("process %d may go on taking rules that do nothing, so a deadlock would go unnoticed", l.Process)
	case WaitTooLong:
		return fmt.Sprintf("process %d can go round a silent loop of more than %s states or %d MiB, "+
			"in which a deadlock would go unnoticed", l.Process, words.Number(l.Value), spec.MaxWaitBytes>>20)
	case NeverTested:
		return fmt.Sprintf("no run has a response for %s to judge, so it would hold for no reason",
			spec.Printable(l.Property))
	case FaultUnused:
		return fmt.Sprintf("no run within the capacity of %d has a %s, although the budget allows one",
			l.Value, faultOfBudget(l.Budget))
	}
	return string(l.Cause)
}

func faultOfBudget(budget string) string {
	for _, kind := range spec.FaultKinds {
		if kind.Budget == budget {
			return kind.Noun
		}
	}
	return spec.NoFault.String()
}

func describeGrowth(growth *Growth) []string {
	count := func(n int, sampled bool) string {
		if sampled {
			return "at least " + words.Number(n)
		}
		return words.Number(n)
	}
	var sentences []string
	if locals := growth.Locals; locals.PartCount >= manyValues {
		sentences = append(sentences, fmt.Sprintf(
			"The variable with the most values is %s of process %d: %s.",
			spec.Printable(locals.Part), locals.Process, count(locals.PartCount, locals.Sampled)))
	}
	if queues := growth.Queues; queues.Part != "" {
		sentences = append(sentences, fmt.Sprintf(
			"The queue with the most contents is that of port %s of process %d: %s. The longest seen held %s.",
			spec.Printable(queues.Part), queues.Process, count(queues.PartCount, queues.Sampled),
			words.Count(growth.LongestQueue, "message")))
	}
	return sentences
}

func (c Caveat) String() string {
	switch c.Kind {
	case NoProperties:
		return "the model declares no properties, so only assertions were checked"
	case PremiseNeverTrue:
		return fmt.Sprintf("the premise of %s is never true, so it holds vacuously", spec.Printable(c.Subjects[0]))
	case TrueAtStart:
		return fmt.Sprintf("%s is true in the initial state, so it holds whatever happens later",
			spec.Printable(c.Subjects[0]))
	case MixedEndings:
		return "some runs end with every process returned, and others with processes that wait for ever"
	case AllReliable:
		return "every role is reliable, so no fault was tried, although there is a budget for some"
	case NothingLossy:
		return "every role is reliable or Byzantine, so no link was lossy"
	case BudgetUnused:
		return fmt.Sprintf("no run has a %s, although the budget allows one: it has nothing to strike",
			faultOfBudget(c.Subjects[0]))
	case IDsMatter:
		return "the model acts differently on the ids " + c.Subjects[0] +
			" than on consecutive ones in the same order, so it does more than compare them"
	case Misspelt:
		return fmt.Sprintf("%s tests for %q, which the model never writes, though it does write %q",
			spec.Printable(c.Subjects[0]), c.Subjects[1], c.Subjects[2])
	case LinesUnknown:
		return "the store is from an earlier release, which did not record the lines that ran"
	case LinesUnreached:
		return "no run reaches " + words.Some(c.Subjects, "more place")
	default:
		return examples(c.Subjects, "a message is sent but never received", "messages are sent but never received")
	}
}

func examples(items []string, one, many string) string {
	const most = 3
	switch {
	case len(items) == 1:
		return one + ": " + items[0]
	case len(items) > most:
		return fmt.Sprintf("%d %s, such as %s", len(items), many, strings.Join(items[:most], ", "))
	}
	return fmt.Sprintf("%d %s: %s", len(items), many, strings.Join(items, ", "))
}
