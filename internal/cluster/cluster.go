// Package cluster spreads work over machines, through a NATS server with JetStream.
//
// An [Agent] serves one machine. A command that wants work done starts a [Job],
// which has a kind and a model. Each agent of the same build then runs the
// [Service] for that kind, until the job ends.
//
// Agents and jobs find each other in the roster, a bucket whose keys expire
// unless they are renewed. All else that a job makes on the server has the job's
// name in its own, so that whoever outlives the job can remove it.
//
// A [Queue] is the kind of job that hands out shares of work, each to one agent.
// The package does not know what a share means.
package cluster

import (
	"context"
	"time"
)

const (
	// LeaseTime is how long an agent or a job stays in the roster of a single server without renewing.
	LeaseTime = 6 * time.Second
	// replicatedLeaseTime is the same for a cluster of servers. When one is lost, nobody can
	// renew until the rest have elected a leader. A round takes four to nine seconds, and may fail.
	replicatedLeaseTime = 30 * time.Second
	// renewInterval is how often leases are renewed, and the roster is read.
	renewInterval = time.Second
	// requestTime bounds one request, or those of one renewal.
	requestTime = 3 * time.Second
	// retryPause follows a request that failed, and may succeed later.
	retryPause = 200 * time.Millisecond
)

// lastRequests returns the context for cleaning up after other contexts have ended.
func lastRequests() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), requestTime)
}
