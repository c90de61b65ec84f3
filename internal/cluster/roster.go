package cluster

// The roster is read by asking its leader for the keys, and then for each key's entry. A
// watch would be fewer requests, but it is no snapshot: it counts messages to know when it
// has seen all, so one entry that is renewed meanwhile hides another.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

// The roster has the layout of a key-value bucket, so that every build and NATS's own tools can read it.
const (
	rosterStream = "KV_mcheck_roster"
	allKeys      = "$KV.mcheck_roster."
	agentKeys    = allKeys + "agent."
	jobKeys      = allKeys + "job."
	// operationHeader marks the entry of one that has left.
	operationHeader = "KV-Operation"
	// newsSubject tells agents to read the roster now, and not at their next renewal.
	newsSubject = "mcheck.news"
)

// AgentInfo is an agent's entry in the roster.
type AgentInfo struct {
	ID      string `json:"id"`
	Host    string `json:"host"`
	PID     int    `json:"pid"`
	Build   string `json:"build"`
	Workers int    `json:"workers"`
	// Memory is the budget in bytes.
	Memory int64 `json:"memory"`
	// Busy counts the workers that have a share.
	Busy int        `json:"busy"`
	Jobs []Activity `json:"jobs"`
	// Trouble is the error of a request that has failed of late.
	Trouble string `json:"trouble,omitempty"`

	// renewed is when the entry was written, by the server's clock.
	renewed time.Time
}

// An Activity is what an agent does for one job.
type Activity struct {
	Job   string `json:"job"`
	Title string `json:"title"`
	// Status is a few words from the job's service.
	Status string `json:"status"`
	// Busy counts the workers that have a share of this job.
	Busy int `json:"busy"`
}

// JobInfo is a job's entry in the roster.
type JobInfo struct {
	ID    string `json:"id"`
	Build string `json:"build"`
	// Kind chooses the [Service].
	Kind string `json:"kind"`
	// Title describes the job to people, as in "check burns".
	Title string `json:"title"`
}

// A Roster lists those whose leases have not run out. Agents are sorted by host.
type Roster struct {
	Agents []AgentInfo
	Jobs   []JobInfo

	// lease is how long an entry lasts.
	lease time.Duration
	// left has the keys of those that have ended their leases.
	left []string
}

// Roster reads the roster. It makes nothing on the server.
func (c *Conn) Roster(ctx context.Context) (roster Roster, err error) {
	err = c.insist(ctx, func(ctx context.Context) error {
		stream, err := c.JetStream.Stream(ctx, rosterStream)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return nil
		}
		if err == nil {
			roster, err = readRoster(ctx, stream, allKeys)
		}
		return err
	})
	return roster, err
}

// readRoster reads the entries whose keys have a prefix.
func readRoster(ctx context.Context, stream jetstream.Stream, prefix string) (Roster, error) {
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(prefix+">"))
	if err != nil {
		return Roster{}, err
	}
	keys := slices.Sorted(maps.Keys(info.State.Subjects))
	entries := make([]*jetstream.RawStreamMsg, len(keys))
	const mostAtOnce = 64
	var reading errgroup.Group
	reading.SetLimit(mostAtOnce)
	for i, key := range keys {
		reading.Go(func() (err error) {
			entries[i], err = stream.GetLastMsgForSubject(ctx, key)
			if errors.Is(err, jetstream.ErrMsgNotFound) {
				return nil // it has just run out
			}
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return Roster{}, err
	}
	roster := Roster{lease: info.Config.MaxAge}
	for _, entry := range entries {
		roster.add(entry)
	}
	slices.SortFunc(roster.Agents, func(a, b AgentInfo) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.PID, b.PID))
	})
	return roster, nil
}

// add passes over what it cannot read, which may be of a later format.
func (r *Roster) add(entry *jetstream.RawStreamMsg) {
	switch {
	case entry == nil:
	case entry.Header.Get(operationHeader) != "":
		r.left = append(r.left, entry.Subject)
	case strings.HasPrefix(entry.Subject, agentKeys):
		agent := AgentInfo{renewed: entry.Time}
		if err := json.Unmarshal(entry.Data, &agent); err == nil {
			r.Agents = append(r.Agents, agent)
		}
	case strings.HasPrefix(entry.Subject, jobKeys):
		var job JobInfo
		if err := json.Unmarshal(entry.Data, &job); err == nil && jobID().MatchString(job.ID) {
			r.Jobs = append(r.Jobs, job)
		}
	}
}

// renew writes an entry, and then reads those whose keys have a prefix.
func (c *Conn) renew(ctx context.Context, key string, entry any, prefix string) (Roster, error) {
	value, err := json.Marshal(entry)
	if err != nil {
		return Roster{}, err
	}
	stream, err := c.openRoster(ctx)
	if err != nil {
		return Roster{}, err
	}
	if _, err := c.JetStream.Publish(ctx, key, value); err != nil {
		return Roster{}, err
	}
	return readRoster(ctx, stream, prefix)
}

func (c *Conn) openRoster(ctx context.Context) (jetstream.Stream, error) {
	stream, err := c.JetStream.Stream(ctx, rosterStream)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	err = c.MakeStream(ctx, jetstream.StreamConfig{
		Name: rosterStream, Subjects: []string{allKeys + ">"}, MaxMsgsPerSubject: 1, MaxAge: c.leaseTime(),
	})
	if err != nil {
		return nil, err
	}
	return c.JetStream.Stream(ctx, rosterStream)
}

// replicateRoster gives its replicas to a roster that was made while a server was away, or
// by an older build. If that is refused, the roster serves as it is.
func (c *Conn) replicateRoster(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	stream, err := c.JetStream.Stream(ctx, rosterStream)
	if err != nil || c.leaseTime() != replicatedLeaseTime || stream.CachedInfo().Config.Replicas >= replicas {
		return
	}
	config := stream.CachedInfo().Config
	config.Replicas = replicas
	config.MaxAge = replicatedLeaseTime
	_, _ = c.JetStream.UpdateStream(ctx, config)
}

// leave ends a lease. The last to leave removes the roster; if another has just
// joined, its next renewal makes the roster again.
func (c *Conn) leave(ctx context.Context, key string) error {
	stream, err := c.JetStream.Stream(ctx, rosterStream)
	if err != nil {
		return err
	}
	farewell := &nats.Msg{Subject: key, Header: nats.Header{operationHeader: {"DEL"}}}
	if _, err := c.JetStream.PublishMsg(ctx, farewell); err != nil {
		return err
	}
	roster, err := readRoster(ctx, stream, allKeys)
	if err != nil || len(roster.Agents)+len(roster.Jobs) > 0 {
		return err
	}
	return c.JetStream.DeleteStream(ctx, rosterStream)
}
