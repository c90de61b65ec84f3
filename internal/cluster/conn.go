package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// DefaultPatience is the [Conn.Patience] of a new connection.
const DefaultPatience = 30 * time.Second

// A Conn is a connection to a server. If it breaks, it is made again for as long as it takes.
type Conn struct {
	NATS      *nats.Conn
	JetStream jetstream.JetStream
	Address   Address
	// Patience is how long trouble may last before it is an error. Change it only before the first use.
	Patience time.Duration

	// permitted ends with the first thing that the server denies.
	permitted context.Context
	deny      context.CancelCauseFunc
	failure   atomic.Pointer[failure]
}

// Connect fails within seconds if the server is away, refuses the client, or has no JetStream.
func Connect(ctx context.Context, address Address) (*Conn, error) {
	if err := address.Check(); err != nil {
		return nil, err
	}
	c := &Conn{Address: address, Patience: DefaultPatience}
	c.permitted, c.deny = context.WithCancelCause(context.Background())
	err := c.dial()
	// A server that wants the handshake first says nothing, until one side gives up.
	silent := errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, io.EOF)
	if silent && address.usesTLS() && !address.TLSFirst {
		c.Address.TLSFirst = true
		err = c.dial()
	}
	if errors.Is(err, nats.ErrAuthorization) {
		return nil, fmt.Errorf("the server at %s refused the token, password or credentials", address)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", address, err)
	}
	if err := c.findJetStream(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) dial() (err error) {
	c.NATS, err = nats.Connect(c.Address.URL, append(c.Address.options(), nats.ErrorHandler(c.noteDenial))...)
	return err
}

// CurrentAddress is the Address with the server that is in use. That may be
// one that the others have told of, and the only one that is left.
func (c *Conn) CurrentAddress() Address {
	address := c.Address
	address.URL += "," + c.NATS.ConnectedUrl()
	return address
}

func (a Address) options() []nats.Option {
	options := []nats.Option{
		nats.Name("mcheck"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(retryPause),
		nats.ReconnectJitter(retryPause, retryPause),
		// A server that vanishes without closing the connection is missed after three pings.
		nats.PingInterval(2 * time.Second),
		// A request fails at once while the server is away, and is not sent late.
		nats.ReconnectBufSize(-1),
	}
	if a.Creds != "" {
		options = append(options, nats.UserCredentials(a.Creds))
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if a.Cert != "" {
		options = append(options, nats.ClientCert(a.Cert, a.Key))
	}
	if a.TLSFirst {
		options = append(options, nats.TLSHandshakeFirst())
	}
	return options
}

func (c *Conn) findJetStream(ctx context.Context) (err error) {
	c.JetStream, err = jetstream.New(c.NATS)
	if err != nil {
		return err
	}
	absent := false
	err = c.insist(ctx, func(ctx context.Context) error {
		_, err := c.JetStream.AccountInfo(ctx)
		absent = errors.Is(err, jetstream.ErrJetStreamNotEnabled) ||
			errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
		if absent {
			return nil
		}
		return err
	})
	if absent {
		return fmt.Errorf("the server at %s has no JetStream for this client; start it with -js", c.Address)
	}
	return err
}

// Close ends the connection.
func (c *Conn) Close() { c.NATS.Close() }

// leaseTime is that of a roster made through this connection.
func (c *Conn) leaseTime() time.Duration {
	if c.NATS.ConnectedClusterName() != "" {
		return replicatedLeaseTime
	}
	return LeaseTime
}
