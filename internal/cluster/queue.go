package cluster

// A queue is one work-queue stream with two subjects: shares on their way to
// the agents, and answers on their way back. An agent acknowledges a share only
// after the server has stored its answer, so JetStream hands the share to another
// agent if the first is killed. A share may therefore be answered twice. It has a
// number, and only its first answer counts.

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"mcheck/internal/work"
	"mcheck/spec"
)

// The stream, and its subjects. Each subject has a consumer of the same name.
const (
	queueStream = "queue"
	shares      = "shares"
	answers     = "answers"
)

const (
	numberHeader = "Mcheck-Share"
	// failureHeader marks an answer that is the text of an error.
	failureHeader = "Mcheck-Failure"

	// ackWait is how long a share stays with an agent that has gone silent.
	ackWait = 4 * time.Second
)

// A Queue is a job that hands out shares of work. Agents serve it with [ServeQueue].
type Queue struct {
	job     *Job
	running sync.WaitGroup

	mu      sync.Mutex
	issued  int64
	waiting map[string]chan reply
	// answered counts the answers that were waited for.
	answered int64
	// emptied is closed and replaced when the stream has been made anew.
	emptied chan struct{}
}

type reply struct {
	payload []byte
	failed  bool
}

// StartQueue is [StartJob] for a queue. It sets the configuration's Prepare.
func StartQueue(ctx context.Context, conn *Conn, config JobConfig) (*Queue, error) {
	config.Prepare = prepareQueue
	job, err := StartJob(ctx, conn, config)
	if err != nil {
		return nil, err
	}
	q := &Queue{job: job, waiting: map[string]chan reply{}, emptied: make(chan struct{})}
	q.running.Go(q.receiveAnswers)
	q.running.Go(q.watchForStalls)
	return q, nil
}

func prepareQueue(ctx context.Context, s Space) error {
	err := s.Conn.MakeStream(ctx, jetstream.StreamConfig{
		Name:      s.Name(queueStream),
		Subjects:  []string{s.Subject(shares), s.Subject(answers)},
		Retention: jetstream.WorkQueuePolicy,
	})
	if err != nil {
		return err
	}
	for _, name := range []string{shares, answers} {
		const mostAgents = 10_000
		_, err := s.Conn.JetStream.CreateOrUpdateConsumer(ctx, s.Name(queueStream), jetstream.ConsumerConfig{
			Durable:       name,
			FilterSubject: s.Subject(name),
			AckPolicy:     jetstream.AckExplicitPolicy,
			AckWait:       ackWait,
			MaxAckPending: -1,
			MaxWaiting:    mostAgents,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Slots returns the number of workers that the agents have.
func (q *Queue) Slots() int {
	slots := 0
	for _, agent := range q.job.Agents() {
		slots += agent.Workers
	}
	return slots
}

// Do returns an agent's answer to a share. It may be called from several goroutines.
func (q *Queue) Do(ctx context.Context, share []byte) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop := context.AfterFunc(q.job.ctx, func() { cancel(context.Cause(q.job.ctx)) })
	defer stop()
	number, replies := q.add()
	defer q.remove(number)
	for {
		q.mu.Lock()
		emptied := q.emptied
		q.mu.Unlock()
		sequence, err := q.job.Publish(ctx, shares, nats.Header{numberHeader: {number}}, share)
		// A share that finds no room is sent again when the queue has stalled.
		if err != nil && !errors.Is(err, errNoRoom) {
			return nil, err
		}
		select {
		case answer := <-replies:
			if answer.failed {
				return nil, fmt.Errorf("an agent failed: %s", spec.Printable(string(answer.payload)))
			}
			return answer.payload, nil
		case <-emptied:
		case <-ctx.Done():
			q.withdraw(sequence)
			return nil, context.Cause(ctx)
		}
	}
}

// Close ends the job. No call of Do may be under way.
func (q *Queue) Close() error {
	err := q.job.Close()
	q.running.Wait()
	return err
}

func (q *Queue) add() (number string, replies chan reply) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.issued++
	number = strconv.FormatInt(q.issued, 10)
	q.waiting[number] = make(chan reply, 1)
	return number, q.waiting[number]
}

func (q *Queue) remove(number string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.waiting, number)
}

// deliver passes on the first answer to a share.
func (q *Queue) deliver(number string, answer reply) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if replies := q.waiting[number]; replies != nil {
		delete(q.waiting, number)
		q.answered++
		replies <- answer
	}
}

// withdraw saves the agents a share that nobody waits for. It fails harmlessly
// if the share is done.
func (q *Queue) withdraw(sequence uint64) {
	ctx, cancel := context.WithTimeout(q.job.ctx, retryPause)
	defer cancel()
	if stream, err := q.job.Conn.JetStream.Stream(ctx, q.job.Name(queueStream)); err == nil {
		_ = stream.DeleteMsg(ctx, sequence)
	}
}

func (q *Queue) receiveAnswers() {
	const mostAtOnce = 256
	q.job.consume(q.job.ctx, answers, mostAtOnce, func(message jetstream.Msg) {
		payload, err := q.job.payload(q.job.ctx, message)
		if err != nil {
			return
		}
		header := message.Headers()
		q.deliver(header.Get(numberHeader), reply{payload: payload, failed: header.Get(failureHeader) != ""})
		q.job.finish(q.job.ctx, message)
	})
}

// payload is [Space.Payload] for a queue. After an error the message comes again,
// unless its object is gone for good.
func (s Space) payload(ctx context.Context, message jetstream.Msg) ([]byte, error) {
	payload, err := s.Payload(ctx, message)
	if errors.Is(err, ErrGone) {
		_ = message.Ack()
	}
	return payload, err
}

// finish takes a message out of the queue. If that fails the message comes
// again, which does no harm.
func (s Space) finish(ctx context.Context, message jetstream.Msg) {
	_ = message.Ack()
	if object := message.Headers().Get(objectHeader); object != "" {
		s.deleteObject(ctx, object)
	}
}

// consume handles the messages of a subject until ctx ends, whatever happens to
// the server. It asks for more only when handle has returned for those before.
func (s Space) consume(ctx context.Context, subject string, atOnce int, handle func(jetstream.Msg)) {
	var consumer jetstream.Consumer
	fetch := func(fetching context.Context) (err error) {
		if consumer == nil {
			consumer, err = s.Conn.JetStream.Consumer(fetching, s.Name(queueStream), subject)
			return err
		}
		batch, err := consumer.Fetch(MostAtOnce(consumer, atOnce), jetstream.FetchContext(fetching))
		if err != nil {
			return err
		}
		for message := range batch.Messages() {
			handle(message)
		}
		return batch.Error()
	}
	for ctx.Err() == nil {
		// If the failure lasts, the job finds that its queue has stalled, and names the cause.
		if err := s.Conn.Persist(ctx, fetch); err != nil {
			_ = work.Sleep(ctx, retryPause)
		}
	}
}
