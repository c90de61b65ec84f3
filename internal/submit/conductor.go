package submit

// This file reads the record, and does what no process can do for itself: it has
// processes started, announces their deaths, fires idle time-outs and ends the run.

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"mcheck/internal/cluster"
	"mcheck/simulate"
	"mcheck/spec"
)

type conductor struct {
	system  *spec.System
	options Options
	stream  stream
	replay  *replay
	random  *rand.Rand

	hosts map[string]hostState
	// sharers counts the processes of each host.
	sharers map[string]int
	members []*member
	// job is nil for a run on this machine.
	job *cluster.Job
	// disruption says how trouble in the cluster has ended the run, if it has.
	disruption string
	// budget holds the faults that the model still allows.
	budget spec.Faults
	// begun tells that the processes have been told to take their steps.
	begun bool
	// held has the entries of the log until then, so that it can open with where each process runs.
	held []simulate.Entry
}

type hostState uint8

const (
	hostExpected hostState = iota
	hostServing
	hostGone
)

// A member is what the record has shown of one process. It is ahead of the replay.
type member struct {
	index int
	host  string
	// where says where its first life runs, once that has started.
	where string
	phase phase
	life  int
	// last is the record of its last step.
	last record
	// stopped tells that it has returned or failed.
	stopped bool
	// taken is as in [start].
	taken map[int]int
	// kills are the steps after which it is still to be killed, in order.
	kills []int
	// doomed tells that it has been told to die.
	doomed bool
}

type phase uint8

const (
	starting phase = iota
	running
	ended
)

// isDying reports whether the record of a planned kill is on its way.
func (m *member) isDying() bool {
	return m.awaitsKill() && (m.doomed || m.last.Number >= m.kills[0])
}

func (m *member) awaitsKill() bool { return m.phase == running && !m.stopped && len(m.kills) > 0 }

// newConductor makes a member of each process, given the host of each.
func newConductor(system *spec.System, options Options, s stream, hosts []string) *conductor {
	options.Steps = cmp.Or(options.Steps, DefaultSteps)
	c := &conductor{
		system:  system,
		options: options,
		stream:  s,
		random:  rand.New(rand.NewPCG(options.Seed, options.Seed)),
		hosts:   map[string]hostState{},
		sharers: map[string]int{},
		budget:  system.Model.Faults,
	}
	for p, host := range hosts {
		m := &member{index: p, host: host, taken: map[int]int{}}
		c.sharers[host]++
		c.hosts[m.host] = hostExpected
		c.members = append(c.members, m)
	}
	for _, crash := range c.options.Crashes {
		m := c.members[crash.Process]
		m.kills = append(m.kills, crash.Step)
		slices.Sort(m.kills)
	}
	return c
}

func (c *conductor) log(entry simulate.Entry) {
	if !c.begun {
		c.held = append(c.held, entry)
	} else if c.options.Log != nil {
		c.options.Log(entry)
	}
}

// begin opens the log, unless the run has begun already.
func (c *conductor) begin() {
	if c.begun {
		return
	}
	c.begun = true
	for _, m := range c.members {
		if m.where != "" {
			c.log(simulate.Entry{Process: m.index, Kind: Host, Text: m.where})
		}
	}
	for _, entry := range c.held {
		c.log(entry)
	}
}

// conduct returns when the run is over. After an error, ctx may have ended.
func (c *conductor) conduct(ctx context.Context, records <-chan record) error {
	leases := time.NewTicker(leaseInterval)
	defer leases.Stop()
	silence := time.NewTimer(c.options.patience())
	defer silence.Stop()
	for !c.replay.isOver() {
		var err error
		// The model is at rest while messages that may be lost are on their way. They get their chance first.
		maySettle := !c.system.Model.Repeats()
		select {
		case r := <-records:
			silence.Reset(c.options.patience())
			err = c.follow(ctx, r)
		case <-silence.C:
			maySettle = true
			err = c.fireTimeOut(ctx)
		case <-leases.C:
			err = c.recordLostHosts(ctx)
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		if err != nil || c.disruption != "" {
			return err
		}
		if !maySettle || len(records) > 0 || !c.isCurrent() || c.replay.isOver() {
			continue
		}
		atRest := c.replay.runner.Settle()
		if !atRest {
			continue
		}
		victim := slices.IndexFunc(c.members, (*member).awaitsKill)
		if victim < 0 || c.replay.isOver() {
			break
		}
		// Nothing else is left to happen, so its step would never come.
		c.members[victim].doomed = true
		if err := c.signal(ctx, c.members[victim], die); err != nil {
			return err
		}
	}
	return c.replay.runner.Err
}

// isCurrent reports whether the replay has caught up, and no start or planned kill is under way.
func (c *conductor) isCurrent() bool {
	inFlux := func(m *member) bool { return m.phase == starting || m.isDying() }
	return len(c.replay.backlog) == 0 && !slices.ContainsFunc(c.members, inFlux)
}

// follow acts on a record, and lets the replay go on.
func (c *conductor) follow(ctx context.Context, r record) error {
	var err error
	switch r.Kind {
	case failed:
		c.hosts[r.Host] = hostGone
		err = fmt.Errorf("on %s: %s", spec.Printable(r.Name), spec.Printable(r.Error))
	case hostJoined, hostLeft:
		err = c.followHost(ctx, r)
	default:
		err = c.followProcess(ctx, r)
	}
	if err == nil && !c.begun && c.disruption == "" {
		err = c.beginIfReady(ctx)
	}
	if err != nil || !c.begun {
		return err
	}
	return c.replay.advance()
}

func (c *conductor) followProcess(ctx context.Context, r record) error {
	m := c.members[r.Process]
	// Its lease should have stopped it, but a lease stands still while its machine sleeps.
	if r.Kind == stepped && c.hosts[m.host] == hostGone {
		c.disrupt(m, "took a step after its agent was given up; its machine may have slept")
		return nil
	}
	// A record that was on its way at a kill can come after the news of it. It was never
	// acknowledged, so nothing came of it.
	if m.phase == ended || r.Life != m.life {
		return nil
	}
	switch r.Kind {
	case started:
		return c.followStart(ctx, m, r)
	case stepped:
		if r.Number != m.last.Number+1 {
			return c.stream.errLost()
		}
		m.last = r
		m.stopped = r.Stopped
		if r.Received != nil {
			m.taken[r.Received.Link] = r.Received.Number
		}
		c.replay.addStep(r)
	case written:
		c.replay.confirm(m.index)
	case exited:
		m.phase = ended
	case killed:
		if r.CutOff && !m.stopped {
			c.disrupt(m, "was stopped, since its agent was cut off from the server, or suspended")
			return nil
		}
		return c.followKill(ctx, m)
	}
	return nil
}

func (c *conductor) start(ctx context.Context, m *member) error {
	s := &start{
		Process:   m.index,
		Life:      m.life,
		IDs:       c.system.IDs,
		Sharers:   c.sharers[m.host],
		Durable:   c.canRestart(m),
		Steps:     m.last.Number,
		Taken:     m.taken,
		KillAfter: none,
		Seed:      c.options.Seed,
		Pace:      c.options.Pace,
		Patience:  c.options.patience(),
	}
	if len(m.kills) > 0 {
		s.KillAfter = m.kills[0]
	}
	_, err := c.stream.publish(ctx, orderSubject(m.host), s)
	return err
}

func (c *conductor) canRestart(m *member) bool {
	return c.system.Model.Restarts > 0 && !c.system.Reliable(m.index)
}

func (c *conductor) followStart(ctx context.Context, m *member, r record) error {
	m.phase = running
	m.stopped = r.Stopped
	where := fmt.Sprintf("runs on %s as pid %d", r.Name, r.PID)
	if m.life == 0 {
		m.where = where
		return nil
	}
	c.replay.addRestart(r)
	c.replay.addRemark(m.index, where)
	if !c.begun {
		return nil
	}
	return c.signal(ctx, m, begin)
}

// beginIfReady holds every process back until all have started, so that no time-out
// fires only because another process was slow to load.
func (c *conductor) beginIfReady(ctx context.Context) error {
	if slices.ContainsFunc(c.members, func(m *member) bool { return m.phase == starting }) {
		return nil
	}
	c.begin()
	for _, m := range c.members {
		if err := c.signal(ctx, m, begin); err != nil {
			return err
		}
	}
	return nil
}

func (c *conductor) signal(ctx context.Context, m *member, s signal) error {
	_, err := c.stream.publish(ctx, letterSubject(m.index), letter{Signal: s, Life: m.life, Number: m.last.Number})
	return err
}

// followKill deals with a process that has been killed. It restarts or crashes.
func (c *conductor) followKill(ctx context.Context, m *member) error {
	if m.isDying() {
		m.kills = m.kills[1:]
	}
	m.doomed = false
	m.phase = ended
	// A recorded send reaches all its receivers, even if the kill came between its letters.
	if m.last.Sent != nil {
		if err := c.stream.post(ctx, c.system.Network, m.index, m.last.Number, m.last.Sent); err != nil {
			return err
		}
	}
	if m.stopped {
		return nil
	}
	// Restarts are spent first, and go on once the crashes are spent too.
	if c.canRestart(m) && c.hosts[m.host] == hostServing && (c.budget.Restarts > 0 || c.budget.Crashes <= 0) {
		c.budget.Restarts--
		m.phase = starting
		m.life++
		return c.start(ctx, m)
	}
	c.budget.Crashes--
	c.replay.addCrash(m.index)
	if !c.system.Model.Detector {
		return nil
	}
	notice := &send{Port: spec.All, Message: []byte(spec.Crashed)}
	return c.stream.post(ctx, c.system.Network, m.index, m.last.Number+1, notice)
}

// fireTimeOut fires one idle time-out after a silence. If several fired together, all but
// the first would be early.
func (c *conductor) fireTimeOut(ctx context.Context) error {
	runner := c.replay.runner
	if !c.isCurrent() || c.options.Patience == 0 && !runner.Idle() {
		return nil
	}
	var waiting []*member
	for p, m := range c.members {
		if runner.Nodes[p].State.Action.WaitsForIdle() && runner.Idles(p) {
			waiting = append(waiting, m)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	return c.signal(ctx, waiting[c.random.IntN(len(waiting))], timeOut)
}

// dismiss has the hosts end their processes, and waits for that while ctx lasts.
func (c *conductor) dismiss(ctx context.Context, records <-chan record) {
	awaited := map[string]bool{}
	for host, state := range c.hosts {
		if state != hostServing {
			continue
		}
		if _, err := c.stream.publish(ctx, orderSubject(host), nil); err == nil {
			awaited[host] = true
		}
	}
	for len(awaited) > 0 {
		select {
		case r := <-records:
			if r.Kind == hostLeft || r.Kind == failed {
				delete(awaited, r.Host)
			}
		case <-ctx.Done():
			return
		}
	}
}
