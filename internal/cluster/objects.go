package cluster

// An object is a job's model, or a payload too large for one message. It is cut into chunks,
// each with a subject of its own, and the stream's leader is asked for them one by one.
//
// NATS's own object store reads through a consumer of one replica. That may be placed on a
// server that has just been lost, and the reader then waits in silence.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	objectStream = "objects"
	modelObject  = "model"
	// moreHeader marks each chunk of an object but the last.
	moreHeader = "Mcheck-More"
	// largestChunk is the most that travels in a message. A reader asks for hundreds
	// of messages at once, and a server drops a client that is 64 MB behind.
	largestChunk = 64 << 10
)

// ErrGone is the error for an object that the server does not have.
var ErrGone = errors.New("the server has lost data of the job")

// largestPayload is the most that goes in one message, beside its headers.
func (s Space) largestPayload() int { return min(largestChunk, int(s.Conn.NATS.MaxPayload())/2) }

// objectSubject is not under [Space.Subject], all of which a job's other stream may take.
func (s Space) objectSubject(part string) string { return "mcheck.objects." + s.Job.ID + "." + part }

func (s Space) chunkSubject(object string, number int) string {
	return s.objectSubject(object + "." + strconv.Itoa(number))
}

func (s Space) makeObjects(ctx context.Context) error {
	return s.Conn.MakeStream(ctx, jetstream.StreamConfig{
		Name: s.Name(objectStream), Subjects: []string{s.objectSubject(">")}, MaxMsgsPerSubject: 1,
	})
}

// putObject writes the first chunk last, so that an object is whole if that one is there.
func (s Space) putObject(ctx context.Context, ask asker, object string, data []byte) error {
	chunks := slices.Collect(slices.Chunk(data, s.largestPayload()))
	for number, chunk := range slices.Backward(chunks) {
		message := &nats.Msg{Subject: s.chunkSubject(object, number), Data: chunk}
		if number < len(chunks)-1 {
			message.Header = nats.Header{moreHeader: {"yes"}}
		}
		if _, err := s.Conn.store(ctx, ask, message); err != nil {
			return err
		}
	}
	return nil
}

func (s Space) getObject(ctx context.Context, object string) (data []byte, err error) {
	for number := 0; ; number++ {
		chunk, err := s.getChunk(ctx, s.Conn.Persist, object, number)
		if err != nil {
			return nil, err
		}
		data = append(data, chunk.Data...)
		if chunk.Header.Get(moreHeader) == "" {
			return data, nil
		}
	}
}

func (s Space) getChunk(ctx context.Context, ask asker, object string, number int) (*jetstream.RawStreamMsg, error) {
	var chunk *jetstream.RawStreamMsg
	err := ask(ctx, func(ctx context.Context) error {
		stream, err := s.Conn.JetStream.Stream(ctx, s.Name(objectStream))
		if err == nil {
			chunk, err = stream.GetLastMsgForSubject(ctx, s.chunkSubject(object, number))
		}
		if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		return err
	})
	if chunk == nil {
		return nil, cmp.Or(err, ErrGone)
	}
	return chunk, nil
}

// deleteObject may fail, since what is left goes with the job.
func (s Space) deleteObject(ctx context.Context, object string) {
	_ = s.Conn.attempt(ctx, func(ctx context.Context) error {
		stream, err := s.Conn.JetStream.Stream(ctx, s.Name(objectStream))
		if err != nil {
			return err
		}
		return stream.Purge(ctx, jetstream.WithPurgeSubject(s.objectSubject(object+".*")))
	})
}
