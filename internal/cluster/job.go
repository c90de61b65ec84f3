package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"mcheck/internal/work"
	"mcheck/spec"
)

// startPatience lets agents that were started together with a job join it.
const startPatience = 2 * time.Second

// JobConfig describes a job.
type JobConfig struct {
	// Kind, Title and Build are those of [JobInfo].
	Kind, Title, Build string
	Model              *spec.Model
	// Prepare makes the streams that the job's service needs. It is
	// called before any agent hears of the job, and again if the server loses them.
	Prepare func(ctx context.Context, space Space) error
	// Note is told in a sentence when the server or the last agent goes away, when
	// it is back, and when other jobs keep the agents busy. It may be nil.
	Note func(text string)
}

// A Job is work that agents are asked to serve, for as long as it renews its lease.
type Job struct {
	Space
	config JobConfig

	ctx      context.Context
	end      context.CancelCauseFunc
	renewing sync.WaitGroup

	mu sync.Mutex
	// roster has the agents that can serve the job, and is current if the last renewal succeeded.
	roster   Roster
	current  bool
	silences silences
}

// StartJob offers a job to the agents. It fails if none can serve it. ctx
// bounds only the start, and the job lasts until it is closed.
func StartJob(ctx context.Context, conn *Conn, config JobConfig) (*Job, error) {
	if len(config.Model.Source.Files) == 0 {
		return nil, errors.New("only a model that has a source can be sent to a cluster")
	}
	if config.Note == nil {
		config.Note = func(string) {}
	}
	info := JobInfo{ID: rand.Text(), Build: config.Build, Kind: config.Kind, Title: config.Title}
	j := &Job{Space: Space{Conn: conn, Job: info}, config: config}
	j.silences.byAgent = map[string]*silence{}
	j.ctx, j.end = context.WithCancelCause(context.Background())
	if err := j.start(ctx); err != nil {
		_ = j.Close() // the first error says more
		return nil, err
	}
	j.renewing.Go(j.keepRenewing)
	return j, nil
}

func (j *Job) start(ctx context.Context) error {
	j.Conn.replicateRoster(ctx)
	if err := j.prepare(ctx, j.Conn.insist); err != nil {
		return err
	}
	deadline := time.Now().Add(startPatience)
	for {
		var errAgents error
		err := j.Conn.insist(ctx, func(ctx context.Context) error {
			all, err := j.renewLease(ctx)
			errAgents = j.lacksAgents(all)
			return err
		})
		if err == nil && errAgents == nil {
			return j.Conn.NATS.Publish(newsSubject, nil)
		}
		if err != nil || time.Now().After(deadline) {
			return cmp.Or(err, errAgents)
		}
		_ = work.Sleep(ctx, retryPause)
	}
}

// Context ends when the job is closed, or when it has been without a server or
// an agent for too long. Its cause says which.
func (j *Job) Context() context.Context { return j.ctx }

// Agents returns those that can serve the job, as of the last renewal that succeeded.
func (j *Job) Agents() []AgentInfo {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.roster.Agents
}

// IsLost reports whether an agent has left, or has certainly let its lease run out.
func (j *Job) IsLost(agent string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.silences.isLost(agent)
}

// FailureOf returns the error with which the job's service has ended on an agent, if it has.
func (j *Job) FailureOf(agent AgentInfo) (text string, failed bool) {
	return strings.CutPrefix(j.activityOf(agent).Status, failedStatus)
}

func (j *Job) activityOf(agent AgentInfo) Activity {
	for _, activity := range agent.Jobs {
		if activity.Job == j.Job.ID {
			return activity
		}
	}
	return Activity{}
}

// Close ends the job, and removes its streams. If the server is
// away, the agents remove them once it is back.
func (j *Job) Close() error {
	j.end(errors.New("the job has ended"))
	j.renewing.Wait()
	ctx, cancel := lastRequests()
	defer cancel()
	errLeave := j.Conn.leave(ctx, jobKeys+j.Job.ID)
	errNews := j.Conn.NATS.Publish(newsSubject, nil)
	streams, errList := j.Conn.streamsByJob(ctx)
	return cmp.Or(errLeave, errNews, errList, j.Conn.deleteStreams(ctx, streams[j.Job.ID]))
}

func (j *Job) keepRenewing() {
	var trouble spell
	for work.Sleep(j.ctx, renewInterval) == nil {
		err := j.renew(j.ctx)
		switch began, ended := trouble.follow(err); {
		case j.ctx.Err() != nil:
			return
		case j.Conn.shutOut() != nil:
			j.end(j.Conn.shutOut())
		case began:
			j.config.Note(fmt.Sprintf("%v; waiting up to %v", err, j.Conn.Patience))
		case ended:
			j.config.Note("the cluster is back")
		case err != nil && time.Since(trouble.since) > j.Conn.Patience:
			j.end(err)
		}
	}
}

// renew keeps the job on the server, and fails unless an agent can serve it.
func (j *Job) renew(ctx context.Context) error {
	var all []AgentInfo
	_, err := j.getChunk(ctx, j.Conn.attempt, modelObject, 0)
	if errors.Is(err, ErrGone) {
		err = j.prepare(ctx, j.Conn.attempt)
	}
	if err == nil {
		err = j.Conn.attempt(ctx, func(ctx context.Context) (err error) {
			all, err = j.renewLease(ctx)
			return err
		})
	}
	if err == nil {
		return j.lacksAgents(all)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.current = false
	j.silences.interrupt()
	return err
}

// renewLease returns the agents of every build.
func (j *Job) renewLease(ctx context.Context) (all []AgentInfo, err error) {
	began := time.Now()
	roster, err := j.Conn.renew(ctx, jobKeys+j.Job.ID, j.Job, agentKeys)
	if err != nil {
		return nil, err
	}
	all = slices.Clone(roster.Agents)
	roster.Agents = slices.DeleteFunc(roster.Agents, func(agent AgentInfo) bool { return agent.Build != j.Job.Build })
	j.mu.Lock()
	defer j.mu.Unlock()
	j.roster = roster
	j.current = true
	j.silences.observe(roster, began, time.Now())
	return all, nil
}

func (j *Job) lacksAgents(all []AgentInfo) error {
	switch {
	case len(all) == 0:
		return fmt.Errorf("there is no agent at %s", j.Conn.Address)
	case len(j.Agents()) == 0:
		return fmt.Errorf(
			"the agents at %s refuse the job: they are of other builds, such as %s, and this mcheck is %s",
			j.Conn.Address,
			spec.Printable(all[0].Build),
			j.Job.Build,
		)
	}
	return nil
}

// prepare makes all that the job keeps on the server. The model comes last, so it stands for the rest.
func (j *Job) prepare(ctx context.Context, ask asker) error {
	if err := ask(ctx, j.makeObjects); err != nil {
		return err
	}
	if err := ask(ctx, func(ctx context.Context) error { return j.config.Prepare(ctx, j.Space) }); err != nil {
		return err
	}
	return j.putObject(ctx, ask, modelObject, work.Encode(InstanceOf(j.config.Model)))
}
