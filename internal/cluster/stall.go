package cluster

// This file notices that a queue has stalled: shares wait, no answer comes, and agents with free
// cores work on none of them. The causes are many. A server may have lost its disk, or only its
// last writes, so that a consumer is ahead of its stream. One cure serves for all. The stream is
// made anew, and every share that waits is sent again. If that does not help, the job ends.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"mcheck/internal/work"
	"mcheck/spec"
)

// IsCrowdedOut reports whether other jobs have all the cores of the agents.
func (q *Queue) IsCrowdedOut() bool {
	agents := q.job.Agents()
	hasRoom := func(agent AgentInfo) bool { return agent.Busy < agent.Workers || q.isAtWork(agent) }
	return len(agents) > 0 && !slices.ContainsFunc(agents, hasRoom)
}

func (q *Queue) isAtWork(agent AgentInfo) bool { return q.job.activityOf(agent).Busy > 0 }

func (q *Queue) watchForStalls() {
	j := q.job
	sayCrowded := sync.OnceFunc(func() { j.config.Note("waiting for a free core; the agents run " + q.rivals()) })
	var answeredBefore int64
	// These count looks and not time, which also passes while the command is suspended.
	var stalled, sinceCure time.Duration
	for work.Sleep(j.ctx, renewInterval) == nil {
		q.mu.Lock()
		answered, waiting := q.answered, len(q.waiting)
		q.mu.Unlock()
		j.mu.Lock()
		roster, current := j.roster, j.current
		j.mu.Unlock()
		switch {
		case answered != answeredBefore || waiting == 0:
			answeredBefore = answered
			stalled, sinceCure = 0, 0
		case !current || len(roster.Agents) == 0:
			// The job reports that itself.
		case slices.ContainsFunc(roster.Agents, q.isAtWork):
		case q.IsCrowdedOut():
			sayCrowded()
		case stalled >= j.Conn.Patience:
			j.end(fmt.Errorf("no share has been answered for %v: %s", j.Conn.Patience, q.suspect()))
		case sinceCure >= min(roster.lease, j.Conn.Patience/2):
			sinceCure = 0
			q.makeAnew()
		default:
			stalled += renewInterval
			sinceCure += renewInterval
		}
	}
}

// makeAnew empties the stream, and has the shares sent again.
func (q *Queue) makeAnew() {
	j := q.job
	err := j.Conn.insist(j.ctx, func(ctx context.Context) error {
		return j.Conn.deleteStreams(ctx, []string{j.Name(queueStream)})
	})
	if err == nil {
		err = j.Conn.Persist(j.ctx, func(ctx context.Context) error { return prepareQueue(ctx, j.Space) })
	}
	if err != nil {
		j.end(err)
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	close(q.emptied)
	q.emptied = make(chan struct{})
}

// suspect returns the likeliest cause of a stall.
func (q *Queue) suspect() string {
	for _, agent := range q.job.Agents() {
		if agent.Trouble != "" {
			return spec.Printable("on " + agent.Host + ": " + agent.Trouble)
		}
	}
	return cmp.Or(q.job.Conn.recentFailure(), "the agents have free cores, but the server hands them nothing")
}

// rivals lists the jobs that have the agents' cores.
func (q *Queue) rivals() string {
	var titles []string
	for _, agent := range q.job.Agents() {
		for _, activity := range agent.Jobs {
			if activity.Busy > 0 {
				titles = append(titles, fmt.Sprintf("%q", activity.Title))
			}
		}
	}
	slices.Sort(titles)
	return cmp.Or(strings.Join(slices.Compact(titles), ", "), "a job that has just ended")
}
