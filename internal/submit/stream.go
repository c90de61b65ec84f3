package submit

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"mcheck/internal/cluster"
	"mcheck/spec"
)

const (
	retryPause = 100 * time.Millisecond
	// heartbeat is how often a server tells a reader that it is still there.
	heartbeat = 2 * time.Second
	// abandonTime is how long the consumer of a reader that is gone counts against the account's
	// limit. It is well within the patience of the reader that waits for its place.
	abandonTime = 10 * time.Second
)

// A stream is the JetStream stream of a run. It has one order for all its subjects.
type stream struct {
	space cluster.Space
	mark  *mark
}

func newStream(space cluster.Space) stream { return stream{space: space, mark: &mark{}} }

func (s stream) name() string { return s.space.Name("run") }

func (s stream) create(ctx context.Context) error {
	config := jetstream.StreamConfig{Name: s.name(), Subjects: []string{s.space.Subject(">")}}
	return s.space.Conn.MakeStream(ctx, config)
}

// publish returns once a value is in the stream, with its position there. JetStream
// knows a repeated attempt by its id, and stores the value once.
func (s stream) publish(ctx context.Context, subject string, value any) (position uint64, err error) {
	data, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	id := rand.Text()
	position, err = s.space.Publish(ctx, subject, nats.Header{jetstream.MsgIDHeader: {id}}, data)
	if err == nil {
		s.advanceMark(position, id)
	}
	return position, err
}

func (s stream) record(ctx context.Context, r record) error {
	_, err := s.publish(ctx, recordSubject, r)
	return err
}

// post writes a letter for each link that a send reaches.
func (s stream) post(ctx context.Context, network *spec.Network, sender, number int, sent *send) error {
	for _, link := range network.Reaches(sender, spec.Action{Port: sent.Port, Ports: sent.Ports}) {
		subject := letterSubject(network.Links[link].Receiver)
		if _, err := s.publish(ctx, subject, letter{Link: link, Number: number, Message: sent.Message}); err != nil {
			return err
		}
	}
	return nil
}

// read returns the values of a subject after a position, in order and each once. They
// stop when ctx ends. If they cannot be read, it calls fail, which must end ctx.
func read[T any](ctx context.Context, s stream, subject string, after uint64, fail func(error)) <-chan T {
	values := make(chan T, 256)
	r := &reader{stream: s, subject: subject, after: after}
	go func() {
		defer r.stop()
		for {
			var value T
			if err := r.next(ctx, &value); err != nil {
				fail(err)
				return
			}
			select {
			case values <- value:
			case <-ctx.Done():
				return
			}
		}
	}()
	return values
}

// A reader uses an ordered consumer, which goes on where it was after a gap or a broken
// connection. It has one subject, since a server of 2.9 allows no more.
type reader struct {
	stream  stream
	subject string
	// after is the position of the last value read.
	after    uint64
	messages jetstream.MessagesContext
}

func (r *reader) subscribe(ctx context.Context) error {
	config := jetstream.OrderedConsumerConfig{
		FilterSubjects:    []string{r.stream.space.Subject(r.subject)},
		DeliverPolicy:     jetstream.DeliverByStartSequencePolicy,
		OptStartSeq:       r.after + 1,
		InactiveThreshold: abandonTime,
		// Further attempts are left to Persist, which says why they fail.
		MaxResetAttempts: 1,
	}
	consumer, err := r.stream.space.Conn.JetStream.OrderedConsumer(ctx, r.stream.name(), config)
	if err != nil {
		return err
	}
	const mostAtOnce = 500
	batch := jetstream.PullMaxMessages(cluster.MostAtOnce(consumer, mostAtOnce))
	r.messages, err = consumer.Messages(batch, jetstream.PullHeartbeat(heartbeat))
	return err
}

func (r *reader) stop() {
	if r.messages != nil {
		r.messages.Stop()
		r.messages = nil
	}
}

func (r *reader) next(ctx context.Context, value any) error {
	for {
		if r.messages == nil {
			if err := r.stream.space.Conn.Persist(ctx, r.subscribe); err != nil {
				return err
			}
		}
		message, err := r.messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			r.stop()
			continue
		}
		metadata, err := message.Metadata()
		if err != nil {
			return err
		}
		// A server of 2.9 starts at the end of its own replica, if that is behind the position.
		if metadata.Sequence.Stream > r.after {
			r.after = metadata.Sequence.Stream
			return r.decode(ctx, message, value)
		}
	}
}

func (r *reader) decode(ctx context.Context, message jetstream.Msg, value any) error {
	r.stream.advanceMark(r.after, message.Headers().Get(jetstream.MsgIDHeader))
	data, err := r.stream.space.Payload(ctx, message)
	if errors.Is(err, cluster.ErrGone) {
		return r.stream.errLost()
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
