package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"mcheck/internal/text/words"
	"mcheck/internal/work"
	"mcheck/spec"
)

// A Worker answers the shares of one [Queue], one at a time and on one core. It
// may remember what it likes from each to the next.
type Worker func(ctx context.Context, share []byte) ([]byte, error)

// NewWorker returns a worker for a job's model, which keeps to a budget of memory
// in bytes. The workers of one job share the model.
type NewWorker func(model *spec.Model, memory int64) Worker

// ServeQueue returns the service for a kind of [Queue]. All of an agent's queues
// together run no more workers at once than the agent has.
func ServeQueue(newWorker NewWorker) Service {
	return func(ctx context.Context, assignment *Assignment) error {
		s := &queueService{
			assignment: assignment,
			newWorker:  newWorker,
			idle:       make(chan Worker, assignment.Workers),
		}
		// A model may be slow to load, which is no stall.
		assignment.busy.Add(1)
		s.model, s.modelErr = assignment.Model(ctx)
		assignment.busy.Add(-1)
		s.run(ctx)
		return nil
	}
}

type queueService struct {
	assignment *Assignment
	newWorker  NewWorker
	idle       chan Worker
	model      *spec.Model
	// modelErr is the answer to every share, so that the job hears of it.
	modelErr error
	done     atomic.Int64
}

func (s *queueService) run(ctx context.Context) {
	var working sync.WaitGroup
	defer working.Wait()
	agent := s.assignment.agent
	// A share is asked for only when a core is free, so that it can go to
	// another agent meanwhile. The core is not held, since another job may need it.
	agent.awaitFreeCore(ctx)
	s.assignment.consume(ctx, shares, 1, func(message jetstream.Msg) {
		// If the server is not told that the share is being worked on, at worst it is done twice.
		release := work.Every(ackWait/4, func() { _ = message.InProgress() })
		taken := agent.takeCore(ctx)
		if !taken {
			release()
			_ = message.Nak()
			return
		}
		working.Go(func() {
			defer release()
			s.serve(ctx, message)
		})
		agent.awaitFreeCore(ctx)
	})
}

// serve answers a share, and frees the core that was taken for it.
func (s *queueService) serve(ctx context.Context, message jetstream.Msg) {
	a := s.assignment
	share, err := a.payload(ctx, message)
	if err != nil {
		a.agent.freeCore()
		return
	}
	a.busy.Add(1)
	answer, err := s.answer(ctx, share)
	a.busy.Add(-1)
	a.agent.freeCore()
	header := nats.Header{numberHeader: {message.Headers().Get(numberHeader)}}
	if err != nil {
		header.Set(failureHeader, "yes")
		answer = []byte(err.Error())
	}
	if ctx.Err() == nil {
		_, err = a.Publish(ctx, answers, header, answer)
	}
	// To do the share again would find no more room, and the job would take that work for progress.
	for errors.Is(err, errNoRoom) && work.Sleep(ctx, renewInterval) == nil {
		_, err = a.Publish(ctx, answers, header, answer)
	}
	if ctx.Err() != nil || err != nil {
		// Another agent can have the share at once.
		_ = message.Nak()
		return
	}
	a.finish(ctx, message)
	a.SetStatus(words.Count(s.done.Add(1), "share") + " done")
}

func (s *queueService) answer(ctx context.Context, share []byte) (answer []byte, err error) {
	if s.modelErr != nil {
		return nil, s.modelErr
	}
	// A share that crashed its agent would be handed to each of the others in turn.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	var worker Worker
	select {
	case worker = <-s.idle:
	default:
		worker = s.newWorker(s.model, max(1, s.assignment.Memory/int64(s.assignment.Workers)))
	}
	answer, err = worker(ctx, share)
	s.idle <- worker
	return answer, err
}

// takeCore waits for a free core, and reports false if ctx ends first.
func (a *Agent) takeCore(ctx context.Context) bool {
	select {
	case a.busy <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (a *Agent) freeCore() { <-a.busy }

func (a *Agent) awaitFreeCore(ctx context.Context) {
	taken := a.takeCore(ctx)
	if taken {
		a.freeCore()
	}
}
