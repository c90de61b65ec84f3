package narrate

import (
	"fmt"
	"slices"
	"strconv"

	"mcheck/internal/text/words"
	"mcheck/spec"
)

// TakesNoRule is the text of a step in which a process goes on waiting at an upon.
const TakesNoRule = "takes no rule"

// rule tells a step at an upon. Each different message that it has heard gets a remark.
func (n *Narrator) rule(step Step) Account {
	if !step.Event.Advanced {
		return Account{Kind: Wait, Text: TakesNoRule}
	}
	account := Account{Kind: Upon, Text: "takes the rule " + n.label(step.Process, step.Before.State, step.N)}
	var told []spec.Message
	for _, vote := range step.Event.Heard {
		if !slices.Contains(told, vote.Message) {
			told = append(told, vote.Message)
			account.Remarks = append(account.Remarks, Remark{Hear, n.hearing(step, vote.Message)})
		}
	}
	return account
}

func (n *Narrator) label(p int, state spec.State, rule int) string {
	if inspector, ok := n.inspector.(OptionInspector); ok {
		if options := inspector.Options(n.system.Self(p), state); rule < len(options) {
			return n.Value(options[rule])
		}
	}
	return n.Message(state.Action.Rules[rule].Label)
}

func (n *Narrator) hearing(step Step, message spec.Message) string {
	var sources []string
	for i, vote := range step.Event.Heard {
		if vote.Message != message {
			continue
		}
		source := "port " + spec.Printable(n.system.Network.Ports[step.Process].In[vote.Port].String())
		if step.HeardFrom != nil {
			source = n.peer(step.Process, step.HeardFrom[i].Sender) + " (step " + strconv.Itoa(step.HeardFrom[i].Step) + ")"
		} else if sender := n.onlySender(step.Process, vote.Port); sender != Unknown {
			source = n.peer(step.Process, sender)
		}
		sources = append(sources, source)
	}
	return "has heard " + n.Message(message) + " from " + List(sources, func(source string) string { return source })
}

// ruleStatus is [Narrator.Status] at an upon. It says what the nearest rule lacks, if the node has its queues.
func (n *Narrator) ruleStatus(p int, node spec.Node) (status Status, waitsFor string) {
	rules := node.State.Action.Rules
	switch {
	case len(rules) == 0:
		return Waiting, "for ever, with no rule that can be true"
	case slices.ContainsFunc(rules, func(rule spec.Rule) bool { return !rule.NeedsMail() }):
		return Running, ""
	case node.Queues == nil:
		return Waiting, "for one of its rules to be true"
	}
	nearest, fewest := "", 0
	for i, rule := range rules {
		lacks, lacking := n.lacks(rule, node.Queues)
		if lacking == 0 {
			return Running, ""
		}
		if i == 0 || lacking < fewest {
			nearest, fewest = fmt.Sprintf("for %s, to take the rule %s", words.And(lacks), n.label(p, node.State, i)), lacking
		}
	}
	return Waiting, nearest
}

// lacks says what a rule lacks besides the messages that are sure to arrive, and how many ports that is.
func (n *Narrator) lacks(rule spec.Rule, queues []spec.Queue) (lacks []string, lacking int) {
	for _, quorum := range rule.Quorums {
		sure := slices.DeleteFunc(quorum.Votes(queues), func(vote spec.Vote) bool { return vote.Passage != spec.Sure })
		if missing := quorum.Count - len(sure); missing > 0 {
			lacking += missing
			lacks = append(lacks, fmt.Sprintf("%s from %s (it has %d of %d)",
				n.Message(quorum.Pattern), words.Count(missing, "more sender"), len(sure), quorum.Count))
		}
	}
	return lacks, lacking
}
