package cluster_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"mcheck/internal/cluster"
	"mcheck/internal/cluster/clustertest"
	"mcheck/spec"
)

func TestTrouble(t *testing.T) {
	t.Parallel()
	each := clustertest.OnEachBuild
	clustertest.Together(t, map[string]func(*testing.T){
		"an agent is cut off":      aShareOfAnAgentThatIsCutOffGoesToAnother,
		"a share is long":          aLongShareStaysWithItsAgent,
		"the server forgets all":   aJobOutlastsAServerThatForgetsEverything,
		"the server is away":       aJobSaysThatItsServerIsAwayAndThenGivesUp,
		"the job is killed":        agentsRemoveWhatAKilledJobLeaves,
		"the agents are busy":      aJobSaysThatAnotherHasTheAgents,
		"one of three is killed":   each(aJobOutlastsTheLossOfOneServerOfThree),
		"the server loses power":   each(aJobOutlastsAServerThatLosesItsLastWrites),
		"the answers find no room": each(aServerWithoutRoomEndsTheJob),
	})
}

// doMany has some shares echoed, several at once.
func doMany(t *testing.T, queue *cluster.Queue, size int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var doing sync.WaitGroup
	for i := range 8 {
		doing.Go(func() {
			share := bytes.Repeat([]byte{byte(i)}, size)
			if got, err := queue.Do(ctx, share); err != nil || !bytes.Equal(got, share) {
				t.Errorf("share %d gives %d bytes: %v", i, len(got), err)
			}
		})
	}
	doing.Wait()
}

func TestARenewalHidesNoOtherEntry(t *testing.T) {
	t.Parallel()
	clustertest.OnEachBuild(func(t *testing.T, build clustertest.Build) {
		conn := build.Start(t, "").Connect()
		// These entries never run out, so that a slow machine cannot fail the test.
		bucket, err := conn.JetStream.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "mcheck_roster"})
		must(t, err)
		const agents = 4
		ctx, cancel := context.WithCancel(t.Context())
		var renewing sync.WaitGroup
		defer renewing.Wait()
		defer cancel()
		for i := range agents {
			key := fmt.Sprint("agent.", i)
			_, err := bucket.PutString(ctx, key, "{}")
			must(t, err)
			renewing.Go(func() {
				for ctx.Err() == nil {
					_, _ = bucket.PutString(ctx, key, "{}")
				}
			})
		}
		for range 200 {
			roster, err := conn.Roster(ctx)
			if err != nil || len(roster.Agents) != agents {
				t.Fatalf("the roster has %d of %d agents: %v", len(roster.Agents), agents, err)
			}
		}
	})(t)
}

func aJobOutlastsTheLossOfOneServerOfThree(t *testing.T, b clustertest.Build) {
	servers := b.StartThree(t)
	first := servers["s0"]
	startAgent(t, first.Connect(), build, 2, echo)
	queue := startQueue(t, first, jobConfig(loadModel(t, "")))
	doMany(t, queue, 10)
	for info := range first.Connect().JetStream.ListStreams(t.Context()).Info() {
		if info.Config.Replicas != 3 {
			t.Errorf("%s has %d replicas", info.Config.Name, info.Config.Replicas)
		}
	}
	servers[first.LeaderOf("_queue")].Kill()
	// These travel as objects, whose readers must not depend on the server that is gone.
	doMany(t, queue, 70<<10)
}

func aJobOutlastsAServerThatLosesItsLastWrites(t *testing.T, b clustertest.Build) {
	server := b.Start(t, "")
	begun := make(chan struct{})
	proceed := make(chan struct{})
	begin := sync.OnceFunc(func() { close(begun) })
	work := func(_ context.Context, _ *spec.Model, share []byte, _ int64) ([]byte, error) {
		if len(share) == 1 {
			begin()
			<-proceed
		}
		return share, nil
	}
	startAgent(t, server.Connect(), build, 1, work)
	queue := startQueue(t, server, jobConfig(loadModel(t, "")))
	doMany(t, queue, 10)
	restore := server.Snapshot()
	doMany(t, queue, 10)
	var doing sync.WaitGroup
	defer doing.Wait()
	doing.Go(func() { doMany(t, queue, 1) })
	<-begun
	server.Kill()
	restore()
	close(proceed)
	server.Start()
}

func aServerWithoutRoomEndsTheJob(t *testing.T, b clustertest.Build) {
	server := b.Start(t, "\njetstream { max_file_store: 300KB }")
	startAgent(t, server.Connect(), build, 1, func(context.Context, *spec.Model, []byte, int64) ([]byte, error) {
		// An agent that did this share again and again would always seem to be at work.
		time.Sleep(2 * time.Second)
		return make([]byte, 400<<10), nil
	})
	queue := startQueueOn(t, connectWithPatience(server, 6*time.Second), jobConfig(loadModel(t, "")))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := queue.Do(ctx, nil)
	wantError(t, err, "has no room")
}

func aJobSaysThatAnotherHasTheAgents(t *testing.T) {
	server := clustertest.Start(t, "")
	begun := make(chan struct{})
	noted, note := context.WithCancelCause(t.Context())
	defer note(nil)
	work := func(_ context.Context, _ *spec.Model, share []byte, _ int64) ([]byte, error) {
		if len(share) == 0 {
			close(begun)
			<-noted.Done()
		}
		return share, nil
	}
	startAgent(t, server.Connect(), build, 1, work)
	config := jobConfig(loadModel(t, ""))
	config.Title = "the long one"
	long := startQueue(t, server, config)
	var doing sync.WaitGroup
	defer doing.Wait()
	doing.Go(func() { _, _ = long.Do(t.Context(), nil) })
	<-begun
	config.Title = "the short one"
	config.Note = func(text string) {
		if strings.Contains(text, "free core") {
			note(fmt.Errorf("%s", text))
		}
	}
	doMany(t, startQueue(t, server, config), 1)
	wantError(t, context.Cause(noted), `the agents run "the long one"`)
}

func TestAnAccountWithLimitsServes(t *testing.T) {
	t.Parallel()
	for name, configuration := range map[string]string{
		"small batches": "\njetstream { limits { max_request_batch: 100 } }",
		"sized streams": `accounts { A {
			jetstream { max_file: 256MB, max_bytes_required: true }, users: [{ USER }] } }`,
	} {
		t.Run(name, clustertest.OnEachBuild(func(t *testing.T, b clustertest.Build) {
			server := b.Start(t, configuration)
			startAgent(t, server.Connect(), build, 1, echo)
			doMany(t, startQueue(t, server, jobConfig(loadModel(t, ""))), 70<<10)
		}))
	}
}

func TestADenialIsAnErrorThatNamesItsSubject(t *testing.T) {
	t.Parallel()
	subtests := map[string]func(*testing.T){}
	for _, subject := range []string{"mcheck.>", "$KV.>", "$JS.ACK.>", "$JS.API.CONSUMER.MSG.NEXT.>"} {
		subtests[subject] = func(t *testing.T) {
			server := clustertest.Start(t, fmt.Sprintf(`authorization { users: [
				{ USER, permissions: { publish: { deny: [%q] } } }, { user: agent, password: open }] }`, subject))
			_, place, _ := strings.Cut(server.Address.URL, "@")
			conn, err := cluster.Connect(t.Context(), cluster.Address{URL: "agent:open@" + place})
			must(t, err)
			t.Cleanup(conn.Close)
			startAgent(t, conn, build, 1, echo)
			queue, err := cluster.StartQueue(t.Context(), server.Connect(), jobConfig(loadModel(t, "")))
			if err == nil {
				defer queue.Close()
			}
			for err == nil {
				_, err = queue.Do(t.Context(), nil)
			}
			wantError(t, err, `Permissions Violation for Publish to "`+strings.TrimSuffix(subject, ">"))
		}
	}
	clustertest.Together(t, subtests)
}

func TestARefusalIsAnErrorOnlyIfItLasts(t *testing.T) {
	t.Parallel()
	conn := clustertest.Start(t, "").Connect()
	refusals := []error{
		&jetstream.APIError{Code: 429, ErrorCode: 10167, Description: "too many requests"},
		&jetstream.APIError{Code: 500, ErrorCode: 10118, Description: "stream is offline"},
		nil,
	}
	attempts := 0
	must(t, conn.Persist(t.Context(), func(context.Context) error {
		attempts++
		return refusals[attempts-1]
	}))
	conn.Patience = 300 * time.Millisecond
	err := conn.Persist(t.Context(), func(context.Context) error { return refusals[1] })
	wantError(t, err, "refuses: stream is offline (error 10118)")
}
