package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"mcheck/spec"
)

const (
	// orphanLeases is for how many leases a job's streams outlast its own. A job
	// that was only cut off from the server has that long to renew.
	orphanLeases = 2
	// failedStatus begins the [Activity.Status] of a service that has returned an error.
	failedStatus = "failed: "
)

// A Service is an agent's part in one kind of job. It runs until ctx ends, which
// is when the job has left the roster or the agent stops. While the agent is cut
// off from the server, ctx goes on; see [Assignment.LeasedUntil].
type Service func(ctx context.Context, assignment *Assignment) error

// AgentConfig describes an agent.
type AgentConfig struct {
	Build   string
	Workers int
	// Memory is the budget of all workers together, in bytes.
	Memory int64
	// Services are found by the kind of a job.
	Services map[string]Service
	// Log is told in a sentence of each job, and of trouble with the server. It
	// may be called from several goroutines.
	Log func(text string)
}

// An Agent serves one machine to the jobs of a cluster.
type Agent struct {
	conn   *Conn
	config AgentConfig
	id     string
	// busy holds a token for each worker that has a share.
	busy        chan struct{}
	leasedUntil atomic.Pointer[time.Time]

	// These belong to the goroutine of Serve.
	assignments map[string]*Assignment
	orphanSince map[string]time.Time
	services    sync.WaitGroup
}

// An Assignment is one job on one agent.
type Assignment struct {
	Space
	// AgentConfig and AgentID are those of the agent.
	*AgentConfig
	AgentID string
	agent   *Agent
	stop    context.CancelFunc
	status  atomic.Pointer[string]
	// busy is the [Activity.Busy].
	busy atomic.Int64
}

// LeasedUntil returns a time before which no job can give the agent up.
func (a *Assignment) LeasedUntil() time.Time { return *a.agent.leasedUntil.Load() }

// SetStatus sets the [Activity.Status] that others see.
func (a *Assignment) SetStatus(status string) { a.status.Store(&status) }

// NewAgent returns an agent that has yet to join the cluster.
func NewAgent(conn *Conn, config AgentConfig) *Agent {
	return &Agent{
		conn:        conn,
		config:      config,
		id:          rand.Text(),
		busy:        make(chan struct{}, config.Workers),
		assignments: map[string]*Assignment{},
	}
}

// Serve works until ctx ends. It outlasts a server that goes away and comes
// back, and fails only if it cannot join, or if the server shuts it out.
func (a *Agent) Serve(ctx context.Context) error {
	news := make(chan *nats.Msg, 1)
	if _, err := a.conn.NATS.ChanSubscribe(newsSubject, news); err != nil {
		return err
	}
	defer a.leave()
	if err := a.conn.insist(ctx, a.renewal(ctx)); err != nil && ctx.Err() == nil {
		return err
	}
	ticker := time.NewTicker(renewInterval)
	defer ticker.Stop()
	var trouble spell
	for {
		select {
		case <-ticker.C:
		case <-news:
		case <-ctx.Done():
		}
		err := a.conn.attempt(ctx, a.renewal(ctx))
		if ctx.Err() != nil {
			return nil
		}
		if err := a.conn.shutOut(); err != nil {
			return err
		}
		switch began, ended := trouble.follow(err); {
		case began:
			a.config.Log(err.Error() + "; waiting for it")
		case ended:
			a.config.Log("the server is back")
		}
	}
}

// renewal returns the request that renews the lease. The services that it starts last as long as serving.
func (a *Agent) renewal(serving context.Context) func(context.Context) error {
	return func(asking context.Context) error { return a.renew(serving, asking) }
}

func (a *Agent) leave() {
	for _, assignment := range a.assignments {
		assignment.stop()
	}
	a.services.Wait()
	ctx, cancel := lastRequests()
	defer cancel()
	_ = a.conn.leave(ctx, agentKeys+a.id) // the lease runs out anyway
}

// renew keeps the agent in the roster, and its assignments in step with the jobs there.
func (a *Agent) renew(serving, asking context.Context) error {
	began := time.Now()
	roster, err := a.conn.renew(asking, agentKeys+a.id, a.info(), jobKeys)
	if err != nil {
		a.orphanSince = nil
		return err
	}
	if a.leasedUntil.Load() == nil {
		a.config.Log("joined the cluster at " + a.conn.Address.String())
	}
	a.leasedUntil.Store(new(began.Add(roster.lease)))
	for id, assignment := range a.assignments {
		if !slices.ContainsFunc(roster.Jobs, func(job JobInfo) bool { return job.ID == id }) {
			assignment.stop()
			delete(a.assignments, id)
		}
	}
	for _, job := range roster.Jobs {
		if a.assignments[job.ID] == nil {
			a.assign(serving, job)
		}
	}
	a.removeOrphans(asking, orphanLeases*roster.lease)
	return nil
}

func (a *Agent) info() AgentInfo {
	host, _ := os.Hostname()
	info := AgentInfo{
		ID: a.id, Host: host, PID: os.Getpid(), Build: a.config.Build,
		Workers: a.config.Workers, Memory: a.config.Memory, Busy: len(a.busy), Jobs: []Activity{},
		Trouble: a.conn.recentFailure(),
	}
	for id, assignment := range a.assignments {
		info.Jobs = append(info.Jobs, Activity{
			Job: id, Title: assignment.Job.Title, Status: *assignment.status.Load(), Busy: int(assignment.busy.Load()),
		})
	}
	slices.SortFunc(info.Jobs, func(a, b Activity) int { return cmp.Compare(a.Job, b.Job) })
	return info
}

func (a *Agent) assign(ctx context.Context, job JobInfo) {
	ctx, stop := context.WithCancel(ctx)
	space := Space{Conn: a.conn, Job: job}
	assignment := &Assignment{Space: space, AgentConfig: &a.config, AgentID: a.id, agent: a, stop: stop}
	a.assignments[job.ID] = assignment
	report := func(status string) {
		assignment.SetStatus(status)
		a.config.Log(spec.Printable(job.Title + ": " + status))
	}
	service := a.config.Services[job.Kind]
	if job.Build != a.config.Build || service == nil {
		report(fmt.Sprintf("refused, since it is of the build %s and this agent is %s", job.Build, a.config.Build))
		return
	}
	report("started")
	a.services.Go(func() {
		err := service(ctx, assignment)
		if err != nil && ctx.Err() == nil {
			report(failedStatus + err.Error())
			return
		}
		report("ended")
	})
}

// removeOrphans removes the streams of jobs whose processes were killed. What
// fails is tried again at the next renewal.
func (a *Agent) removeOrphans(ctx context.Context, orphanTime time.Duration) {
	streams, _ := a.conn.streamsByJob(ctx)
	earlier := a.orphanSince
	a.orphanSince = map[string]time.Time{}
	for id, names := range streams {
		if a.assignments[id] != nil {
			continue
		}
		a.orphanSince[id] = cmp.Or(earlier[id], time.Now())
		if time.Since(a.orphanSince[id]) > orphanTime {
			// The objects go first, since a job that comes back looks for its model.
			slices.Sort(names)
			_ = a.conn.deleteStreams(ctx, names)
		}
	}
}
