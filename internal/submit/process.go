package submit

// This file runs the code of one process.
//
// Each step goes into the record, then its letters are posted, and then what it made
// durable is written. Each of the three is complete before the next begins. So the
// record has every send before its receipt, and a kill can interrupt only the last step.

import (
	"context"
	"math/rand/v2"
	"os"
	"time"

	"mcheck/internal/narrate"
	"mcheck/internal/work"
	"mcheck/spec"
)

type process struct {
	start     start
	system    *spec.System
	automaton spec.Process
	stream    stream
	mailbox   *mailbox
	// disk is nil if the process cannot restart.
	disk   *disk
	random *rand.Rand

	state spec.State
	// steps is the number of the last step.
	steps int
}

func newProcess(system *spec.System, order start, s stream, letters <-chan letter, file string) *process {
	p := &process{
		start:     order,
		system:    system,
		automaton: system.Processes[order.Process],
		stream:    s,
		mailbox:   newMailbox(system, order, letters),
		random:    rand.New(rand.NewPCG(order.Seed, uint64(order.Life*spec.MaxProcesses+order.Process))),
		steps:     order.Steps,
	}
	if order.Durable {
		p.disk = &disk{path: file, automaton: p.automaton}
	}
	return p
}

func (p *process) run(ctx context.Context) error {
	if err := p.announce(ctx); err != nil {
		return err
	}
	if err := p.mailbox.await(ctx, nil, func() bool { return p.mailbox.begun }); err != nil {
		return err
	}
	for !p.state.Action.Kind.Stopped() {
		if p.start.KillAfter != none && p.steps >= p.start.KillAfter {
			killSelf()
		}
		if err := work.Sleep(ctx, p.start.Pace); err != nil {
			return err
		}
		if err := p.step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// announce finds the first state of this life, and records it.
func (p *process) announce(ctx context.Context) (err error) {
	r := p.newRecord(started)
	r.Name, _ = os.Hostname()
	r.PID = os.Getpid()
	p.state, err = p.automaton.Start()
	if err == nil && p.disk != nil {
		p.state, err = p.disk.open(p.state, p.start.Life > 0)
		r.Number = p.disk.saved.Step
		r.Restarts = p.disk.saved.Restarts
	}
	if err != nil {
		return err
	}
	r.Digest = digest(p.state)
	r.Stopped = p.state.Action.Kind.Stopped()
	return p.stream.record(ctx, r)
}

func (p *process) newRecord(kind recordKind) record {
	return record{Kind: kind, Process: p.start.Process, Life: p.start.Life, Number: p.steps}
}

func (p *process) step(ctx context.Context) error {
	r := p.newRecord(stepped)
	r.Number++
	input, err := p.decide(ctx, &r)
	if err != nil {
		return err
	}
	next, errModel := p.automaton.Next(p.state, input)
	r.Digest = digest(next)
	r.Stopped = next.Action.Kind.Stopped()
	r.Writes = errModel == nil && p.disk != nil && p.disk.isBehind(next)
	if next.Action.Kind == spec.Beyond {
		r.Sent = nil // The step is left out, and the replay ends the run at it.
	}
	// The replay meets an error of the model too, and says where it is.
	if err := p.stream.record(ctx, r); err != nil {
		return err
	}
	if errModel != nil {
		return errModel
	}
	p.state = next
	p.steps = r.Number
	if r.Sent != nil {
		if err := p.stream.post(ctx, p.system.Network, r.Process, r.Number, r.Sent); err != nil {
			return err
		}
	}
	if !r.Writes {
		return nil
	}
	if err := p.disk.write(next, r.Number); err != nil {
		return err
	}
	return p.stream.record(ctx, p.newRecord(written))
}

// decide waits until the action can be taken, and fills in how it is.
func (p *process) decide(ctx context.Context, r *record) (spec.Input, error) {
	switch action := p.state.Action; action.Kind {
	case spec.Send:
		r.Sent = &send{Port: action.Port, Ports: action.Ports, Message: []byte(action.Message)}
	case spec.Choose:
		r.N = p.random.IntN(action.Options)
		return spec.Input{Choice: r.N}, nil
	case spec.Upon:
		err := p.awaitRule(ctx, r)
		return spec.Input{Choice: r.N}, err
	case spec.Receive:
		if err := p.awaitTry(ctx); err != nil {
			return spec.Input{}, err
		}
		if try := p.mailbox.oldest(action.Ports); try != none {
			found := p.mailbox.take(action.Ports[try])
			r.N = try
			r.Received = &letter{Link: found.Link, Number: found.Number}
			if p.system.Model.Repeats() {
				r.Received.Message = found.Message
			}
			return spec.Input{Port: action.Ports[try], Message: spec.Message(found.Message)}, nil
		}
		r.N = p.random.IntN(action.Tries())
	}
	return spec.Input{}, nil
}

// awaitTry returns when a receive has a message to take, or is to find nothing.
func (p *process) awaitTry(ctx context.Context) error {
	action := p.state.Action
	ready := func() bool { return p.mailbox.oldest(action.Ports) != none || p.mailbox.timeOutAt == p.steps }
	p.mailbox.collect()
	if ready() {
		return nil
	}
	if action.Timeout != spec.Early {
		return p.mailbox.await(ctx, nil, ready)
	}
	// A loop of tries that does nothing until a message comes would only fill the record.
	if loop := spec.WaitOf(p.automaton, p.state, false); loop.Silent {
		if err := p.mailbox.await(ctx, nil, func() bool { return p.mailbox.oldest(loop.Ports) != none }); err != nil {
			return err
		}
	}
	if p.polls() {
		return nil
	}
	return p.mailbox.await(ctx, p.alarm(), ready)
}

// alarm varies, since equal time-outs would fire together, and so split every vote.
func (p *process) alarm() <-chan time.Time {
	return time.After(p.start.Patience + time.Duration(p.random.Float64()*float64(p.start.Patience)/2))
}

// awaitRule picks a rule once one is true. One that needs no message waits as a time-out does.
func (p *process) awaitRule(ctx context.Context, r *record) error {
	rules := p.state.Action.Rules
	var candidates []int
	find := func(timedOut bool) bool {
		candidates = nil
		queues := p.mailbox.pairs()
		for n, rule := range rules {
			if _, enough := rule.Heard(queues); enough && (timedOut || rule.NeedsMail()) {
				candidates = append(candidates, n)
			}
		}
		return candidates != nil
	}
	p.mailbox.collect()
	// A rule that stays true must not keep off the others for ever.
	const impatientOdds = 16
	for timedOut := p.random.IntN(impatientOdds) == 0; !find(timedOut); timedOut = true {
		if err := p.mailbox.await(ctx, p.alarm(), func() bool { return find(false) }); err != nil {
			return err
		}
	}
	r.N = candidates[p.random.IntN(len(candidates))]
	return nil
}

func (p *process) polls() bool {
	inspector, ok := p.system.Model.Inspect().(narrate.PollInspector)
	return ok && inspector.Polls(p.system.Self(p.start.Process), p.state)
}
