package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"mcheck/internal/work"
	"mcheck/spec"
	"mcheck/spec/star"
)

// jobID matches the text of crypto/rand.Text.
var jobID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z2-7]{26,}$`) })

// objectHeader names the object that holds a payload too large for a message.
const objectHeader = "Mcheck-Object"

// A Space is one job's part of the server, as the job and its agents see it.
type Space struct {
	Conn *Conn
	Job  JobInfo
}

// Name returns the name for one of the job's streams. What has such a name
// is removed when the job ends, even if the job's process is killed.
func (s Space) Name(part string) string { return "mcheck_" + s.Job.ID + "_" + part }

// Subject returns one of the job's subjects.
func (s Space) Subject(part string) string { return "mcheck." + s.Job.ID + "." + part }

// Publish returns once a payload of any size is in the stream of a subject, with its position there.
func (s Space) Publish(ctx context.Context, part string, header nats.Header, payload []byte) (uint64, error) {
	message := &nats.Msg{Subject: s.Subject(part), Header: header, Data: payload}
	if len(payload) > s.largestPayload() {
		object := rand.Text()
		if err := s.putObject(ctx, s.Conn.Persist, object, payload); err != nil {
			s.deleteObject(ctx, object)
			return 0, err
		}
		message.Header.Set(objectHeader, object)
		message.Data = nil
	}
	return s.Conn.store(ctx, s.Conn.Persist, message)
}

// Payload returns what [Space.Publish] was given, or [ErrGone].
func (s Space) Payload(ctx context.Context, message jetstream.Msg) ([]byte, error) {
	if object := message.Headers().Get(objectHeader); object != "" {
		return s.getObject(ctx, object)
	}
	return message.Data(), nil
}

// An Instance is a model with its size and settings, as it travels to an agent or a submitted process.
// It does so as gob, since JSON would alter a parameter that is not UTF-8.
type Instance struct {
	Name     string
	Source   spec.Source
	Size     int
	Settings spec.Settings
}

// InstanceOf returns all that it takes to load a model elsewhere.
func InstanceOf(m *spec.Model) Instance { return Instance{m.Name, m.Source, m.Size, m.Settings} }

// Load can load no file but those that came with the instance.
func (in Instance) Load() (*spec.Model, error) {
	model, err := star.Reload(in.Name, in.Source)
	if err == nil {
		model.Size = in.Size
		model.Settings = in.Settings
	}
	return model, err
}

// Model loads the job's model.
func (s Space) Model(ctx context.Context) (*spec.Model, error) {
	data, err := s.getObject(ctx, modelObject)
	// The job puts back a model that the server has lost.
	for errors.Is(err, ErrGone) && work.Sleep(ctx, renewInterval) == nil {
		data, err = s.getObject(ctx, modelObject)
	}
	if err != nil {
		return nil, err
	}
	var instance Instance
	if err := work.Decode(data, &instance); err != nil {
		return nil, fmt.Errorf("cannot read the job's model: %w", err)
	}
	return instance.Load()
}
