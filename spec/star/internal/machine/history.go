package machine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcheck/spec"
	"mcheck/spec/star/internal/compile"
	"mcheck/spec/star/internal/history"
	"mcheck/spec/star/internal/limits"
	"mcheck/spec/star/internal/values"
)

// A HistoryMonitor is the property that the library @history declares.
type HistoryMonitor struct {
	Name    string
	Initial spec.Message
	Apply   *values.Function
	// InLibrary is the place of a violation, by which a trace knows to show the operations.
	// InModel is that of an error.
	InLibrary, InModel compile.Place
}

// HistoryObserver returns the automaton of the monitor.
func (p *Program) HistoryObserver(monitor HistoryMonitor) spec.Observer {
	return spec.Observer{
		Initial: history.New(string(monitor.Initial)).Encode(),
		Step: func(ctx context.Context, state string, index int, event spec.Message) (spec.Observation, error) {
			m := p.acquire(ctx)
			defer m.release()
			p.noteRead(spec.ReadsIndex)
			return sequential{&monitor, m, ctx}.observe(state, index, event)
		},
		Show:   p.showHistory,
		Tested: history.IsAnswered,
	}
}

// sequential implements [history.Object] for one event. Its strings are encoded like messages.
type sequential struct {
	monitor *HistoryMonitor
	m       *Machine
	ctx     context.Context
}

// An assertionError is a broken assertion in apply, which violates the property.
type assertionError struct{ located *spec.Error }

func (a assertionError) Error() string { return a.located.Error() }

func (s sequential) observe(state string, client int, event spec.Message) (spec.Observation, error) {
	observed := spec.Observation{Property: s.monitor.Name, State: state}
	pair, ok := s.m.decoder.Message(event).(tuple)
	if !ok || len(pair) != 2 {
		return observed, nil
	}
	verb, _ := starlark.AsString(pair[0])
	argument, err := s.m.Encode(pair[1])
	if err != nil {
		return observed, s.errorf("%v", err)
	}
	h := history.Decode(state)
	switch verb {
	case "invoke":
		err = h.Invoke(s.ctx, s, client, string(argument))
	case "respond":
		err = h.Respond(s.ctx, s, client, string(argument))
	case "withdraw":
		err = h.Withdraw(s.ctx, s, client)
	}
	observed.Ran = spec.Points(s.m.ran)
	if err != nil {
		observed.Failure, err = s.failure(err, verb == "withdraw", client, string(argument))
		return observed, err
	}
	observed.State = h.Encode()
	if len(observed.State) > limits.Encoded {
		return observed, s.errorf("the history is too large: the limit is %d MiB", limits.Encoded>>20)
	}
	return observed, nil
}

// failure returns the violation that an event's error stands for, or else the error that ends the command.
func (s sequential) failure(err error, withdraws bool, client int, result string) (*spec.Error, error) {
	if broken, ok := errors.AsType[assertionError](err); ok {
		return broken.located, nil
	}
	violation, violated := errors.AsType[*history.Violation](err)
	var complaint string
	switch {
	case errors.Is(err, history.ErrNotOpen) && withdraws:
		complaint = fmt.Sprintf("process %d withdraws, but has no operation in progress", client)
	case errors.Is(err, history.ErrNotOpen):
		complaint = fmt.Sprintf("process %d responds with %s, but has no operation in progress", client, s.repr(result))
	case violated:
		complaint = s.complaint(violation, withdraws, result)
	case errors.Is(err, history.ErrTooManyOrders):
		return nil, s.errorf("%v", err)
	default:
		return nil, err
	}
	return s.monitor.InLibrary.Errorf("%s", shortened(errors.New(complaint))), nil
}

func (s sequential) complaint(violation *history.Violation, withdraws bool, result string) string {
	subject := "the operation"
	if violation.Request != "" {
		subject = s.repr(violation.Request)
	}
	if withdraws {
		return subject + " is withdrawn, but the history needs it to have taken effect"
	}
	if len(violation.Allowed) == 0 {
		return fmt.Sprintf("%s returns %s, but the history does not allow that", subject, s.repr(result))
	}
	var allowed []string
	for _, other := range violation.Allowed {
		allowed = append(allowed, s.repr(other))
	}
	slices.Sort(allowed)
	return fmt.Sprintf("%s returns %s, but the history allows only %s", subject, s.repr(result), strings.Join(allowed, " or "))
}

func (s sequential) decode(encoded string) value { return s.m.decoder.Message(spec.Message(encoded)) }
func (s sequential) repr(encoded string) string  { return s.decode(encoded).String() }
func (s sequential) preface() string             { return fmt.Sprintf("in the monitor %q: ", s.monitor.Name) }

func (s sequential) errorf(format string, args ...any) error {
	return s.monitor.InModel.Errorf("%s%s", s.preface(), fmt.Sprintf(format, args...))
}

// renew gives a call a budget of its own, since the search has another.
func (s sequential) renew() {
	s.m.meter.Reset(s.ctx)
	s.m.arena.Reset()
}

func (s sequential) Apply(before, request string) ([]history.Outcome, error) {
	m := s.m
	s.renew()
	returned, err := m.Apply(s.monitor.Apply, s.decode(before), s.decode(request))
	if isAssertion(err) {
		return nil, assertionError{m.locate(err)}
	}
	if err != nil {
		return nil, m.reportIn(s.preface(), err)
	}
	options := tuple{returned}
	if choice, ok := returned.(*values.Struct); ok {
		if list, ok := choice.Field("either").(*starlark.List); ok {
			options = values.AppendElements(nil, list)
		}
	}
	outcomes := make([]history.Outcome, len(options))
	for i, option := range options {
		outcomes[i], err = s.outcome(option)
		if err != nil {
			return nil, m.badResult("%s%v", s.preface(), err)
		}
	}
	return outcomes, nil
}

func (s sequential) outcome(option value) (history.Outcome, error) {
	pair, err := s.m.meter.Elements(option)
	if err != nil || len(pair) != 2 {
		return history.Outcome{}, fmt.Errorf("apply must return (value, result), or either with a list of such pairs, "+
			"but it gave %s", shortened(errors.New(values.Text(option))))
	}
	after, err := s.m.Encode(pair[0])
	if err != nil {
		return history.Outcome{}, err
	}
	result, err := s.m.Encode(pair[1])
	return history.Outcome{Value: string(after), Result: string(result)}, err
}

// Equal is needed because equal dicts may have their keys in different orders.
func (s sequential) Equal(a, b string) (bool, error) {
	s.renew()
	equal, err := s.m.meter.Compare(syntax.EQL, s.decode(a), s.decode(b))
	if err != nil {
		return false, s.errorf("cannot compare a response with the result of apply: %v", err)
	}
	return equal, nil
}

// showHistory writes the cases, as in: value 1, process 2 calls "read"; or value 1, process 2 is to get 0.
func (p *Program) showHistory(state string) spec.Value {
	show := func(encoded string) string { return p.Message(spec.Message(encoded)).String() }
	h := history.Decode(state)
	var cases []string
	for _, c := range h.Cases {
		parts := []string{"value " + show(c.Value)}
		for i, op := range h.Operations {
			switch waits := c.Results[i] == ""; {
			case op.Status == history.Open && waits:
				parts = append(parts, fmt.Sprintf("process %d calls %s", op.Client, show(op.Request)))
			case op.Status == history.Open:
				parts = append(parts, fmt.Sprintf("process %d is to get %s", op.Client, show(c.Results[i])))
			case op.Status == history.Responded && waits:
				parts = append(parts, fmt.Sprintf("%s has returned %s", show(op.Request), show(op.Result)))
			case waits:
				parts = append(parts, show(op.Request)+" is abandoned")
			}
		}
		cases = append(cases, strings.Join(parts, ", "))
	}
	return spec.Value{Text: strings.Join(cases, "; or ")}
}
