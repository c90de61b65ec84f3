package cluster

// This file makes, fills and removes streams.
//
// The stream behind the roster is made here too, and not as a bucket by the client's
// library. That would let any replica answer a read, and one may be behind.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// replicas is the fewest copies of a stream that outlast the loss of a server.
	replicas = 3
	// An account that demands a size for each stream sets that much aside. So a stream
	// asks for largestStream at most, and for one of storageParts of the account's storage.
	largestStream = 256 << 20
	storageParts  = 32
)

// ownedStream matches the streams of a job.
var ownedStream = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^mcheck_([A-Z2-7]{26,})_`)
})

// MakeStream makes a stream unless there is one of that name. It has three replicas if
// the servers and the account allow that, and else one. When it is full it refuses more.
func (c *Conn) MakeStream(ctx context.Context, config jetstream.StreamConfig) error {
	account, err := c.JetStream.AccountInfo(ctx)
	if err != nil {
		return err
	}
	config.Discard = jetstream.DiscardNew
	for _, config.Replicas = range []int{replicas, 1} {
		config.MaxBytes = streamSize(account, config.Replicas)
		_, err = c.JetStream.CreateStream(ctx, config)
		if err == nil || errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return nil
		}
		if !limitsReplicas(err) {
			break
		}
	}
	return err
}

// limitsReplicas reports whether a stream that was refused might be allowed with one replica.
func limitsReplicas(err error) bool {
	const tooFewServers, singleServer, noSuchTier = 10005, 10074, 10120
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	if !refused {
		return false
	}
	code := refusal.ErrorCode
	return code == tooFewServers || code == singleServer || code == noSuchTier || lacksRoom(refusal)
}

// streamSize is zero, which is no limit, unless the account demands one.
func streamSize(account *jetstream.AccountInfo, replicas int) int64 {
	limits := cmp.Or(account.Tiers[fmt.Sprint("R", replicas)].Limits, account.Limits)
	if !limits.MaxBytesRequired {
		return 0
	}
	size := int64(largestStream)
	for _, limit := range []int64{limits.MaxStore / storageParts, limits.StoreMaxStreamBytes} {
		if limit > 0 {
			size = min(size, limit)
		}
	}
	return size
}

// store returns once a message is in its stream, with its position there.
func (c *Conn) store(ctx context.Context, ask asker, message *nats.Msg) (position uint64, err error) {
	err = ask(ctx, func(ctx context.Context) error {
		stored, err := c.JetStream.PublishMsg(ctx, message)
		if err == nil {
			position = stored.Sequence
		}
		return err
	})
	return position, err
}

// MostAtOnce returns the number of messages to ask of a consumer, which is fewer than
// wanted if the server has a limit. It would refuse every request for more.
func MostAtOnce(consumer jetstream.Consumer, wanted int) int {
	return min(wanted, cmp.Or(consumer.CachedInfo().Config.MaxRequestBatch, wanted))
}

// streamsByJob lists the streams of every job that has any.
func (c *Conn) streamsByJob(ctx context.Context) (map[string][]string, error) {
	streams := map[string][]string{}
	names := c.JetStream.StreamNames(ctx)
	for name := range names.Name() {
		if match := ownedStream().FindStringSubmatch(name); match != nil {
			streams[match[1]] = append(streams[match[1]], name)
		}
	}
	return streams, names.Err()
}

func (c *Conn) deleteStreams(ctx context.Context, names []string) error {
	for _, name := range names {
		err := c.JetStream.DeleteStream(ctx, name)
		if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
	}
	return nil
}
