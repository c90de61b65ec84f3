package cluster

// This file decides how long a request that fails is repeated, and words its error.
//
// JetStream has some two hundred refusals, and many of them pass: a stream is offline, a
// leader is being elected, there are too many requests. No list of those stays complete.
// So every failure is taken to pass until it has lasted for the patience.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcheck/internal/work"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var errNoRoom = errors.New("has no room; its disk or the account's storage may be full")

// A failure is that of the latest attempt that failed in [Conn.Persist].
type failure struct {
	err  error
	when time.Time
}

// An asker makes a request, and decides how often: [Conn.Persist], [Conn.insist] or [Conn.attempt].
type asker func(ctx context.Context, request func(context.Context) error) error

// Persist repeats a request until it succeeds. It gives up at once on a server that has
// no room or denies permission, and on any other after the patience. Time without a
// connection does not count, since the job's lease bounds that.
func (c *Conn) Persist(ctx context.Context, request func(context.Context) error) error {
	var spent time.Duration
	for {
		began := time.Now()
		err := c.attempt(ctx, request)
		if err == nil || ctx.Err() != nil {
			return err
		}
		c.failure.Store(&failure{err, time.Now()})
		if spent >= c.Patience || errors.Is(err, errNoRoom) || c.shutOut() != nil {
			return err
		}
		_ = work.Sleep(ctx, retryPause)
		if c.NATS.IsConnected() {
			// Whatever is past the limit was spent suspended.
			spent += min(time.Since(began), requestTime+retryPause)
		}
	}
}

// insist is [Conn.Persist] for a first request, which somebody waits for. It gives
// up after the time of a lease, which is enough for an election.
func (c *Conn) insist(ctx context.Context, request func(context.Context) error) error {
	deadline := time.Now().Add(min(c.leaseTime(), c.Patience))
	for {
		err := c.attempt(ctx, request)
		if err == nil || ctx.Err() != nil || c.shutOut() != nil || time.Now().After(deadline) {
			return err
		}
		_ = work.Sleep(ctx, retryPause)
	}
}

// attempt makes a request once, and words its error.
func (c *Conn) attempt(ctx context.Context, request func(context.Context) error) error {
	if err := cmp.Or(context.Cause(ctx), c.shutOut()); err != nil {
		return err
	}
	asking, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	defer context.AfterFunc(c.permitted, cancel)()
	if err := request(asking); err != nil {
		return cmp.Or(context.Cause(ctx), c.shutOut(), c.explain(err))
	}
	return nil
}

// noteDenial hears the errors that the server sends apart from any request. The
// request that was denied gets no answer.
func (c *Conn) noteDenial(_ *nats.Conn, _ *nats.Subscription, err error) {
	if errors.Is(err, nats.ErrPermissionViolation) || errors.Is(err, nats.ErrMaxSubscriptionsExceeded) {
		c.deny(err)
	}
}

// shutOut returns an error if no more can be done through this connection.
func (c *Conn) shutOut() error {
	if denial := context.Cause(c.permitted); denial != nil {
		text := strings.TrimPrefix(denial.Error(), nats.ErrPermissionViolation.Error()+": ")
		return fmt.Errorf("the server at %s denies what mcheck needs: %s", c.Address, text)
	}
	if c.NATS.IsClosed() {
		cause := cmp.Or(c.NATS.LastError(), nats.ErrConnectionClosed)
		return fmt.Errorf("the server at %s closed the connection: %w", c.Address, cause)
	}
	return nil
}

func (c *Conn) explain(err error) error {
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	switch {
	case refused && lacksRoom(refusal):
		return fmt.Errorf("the server at %s %w (%s)", c.Address, errNoRoom, refusal.Description)
	case refused:
		return fmt.Errorf("the server at %s refuses: %s (error %d)", c.Address, refusal.Description, refusal.ErrorCode)
	case !c.NATS.IsConnected() || errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the server at %s does not answer", c.Address)
	}
	return fmt.Errorf("the server at %s fails: %w", c.Address, err)
}

// lacksRoom knows the codes of the server's errors.json. A full stream has none of its own.
func lacksRoom(refusal *jetstream.APIError) bool {
	const accountFull, serverFull, storageReserved = 10002, 10023, 10047
	return slices.Contains([]jetstream.ErrorCode{accountFull, serverFull, storageReserved}, refusal.ErrorCode) ||
		refusal.Description == "maximum bytes exceeded"
}

// recentFailure is empty if no request has failed within the patience.
func (c *Conn) recentFailure() string {
	if f := c.failure.Load(); f != nil && time.Since(f.when) < c.Patience {
		return f.err.Error()
	}
	return ""
}

// A spell is a time of trouble with renewals. It ends only after several in a row have
// succeeded, since a server that is nearly full lets one through now and then.
type spell struct {
	// since is zero outside a spell.
	since time.Time
	calm  int
}

// follow takes in the outcome of a renewal.
func (s *spell) follow(err error) (began, ended bool) {
	const calmRenewals = 5
	if err != nil {
		began = s.since.IsZero()
		*s = spell{since: cmp.Or(s.since, time.Now())}
		return began, false
	}
	s.calm++
	ended = !s.since.IsZero() && s.calm == calmRenewals
	if ended {
		s.since = time.Time{}
	}
	return false, ended
}
