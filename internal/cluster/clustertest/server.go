// Package clustertest runs NATS servers for tests, on loopback.
package clustertest

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"mcheck/internal/cluster"
)

// A Server is a nats-server process with JetStream, which ends with its test.
type Server struct {
	// Address holds Token.
	Address cluster.Address
	Token   string

	t       testing.TB
	program string
	config  string
	store   string
	process *exec.Cmd
	// exited is closed when the process is gone.
	exited chan struct{}
}

// A Build is a version of the server.
type Build string

const (
	// Installed is the system's nats-server. On Debian 12 that is the oldest version that mcheck supports.
	// A test is skipped if it is missing, or fails if MCHECK_ALL_TOOLS is set.
	Installed Build = "installed"
	// Library is the version that mcheck embeds. The test's own program stands in for it.
	Library Build = "library"
)

// configVariable turns a test's program into a server with that file of configuration.
const configVariable = "MCHECK_TEST_SERVER"

func init() {
	config := os.Getenv(configVariable)
	if config == "" {
		return
	}
	options, err := server.ProcessConfigFile(config)
	if err != nil {
		log.Fatal(err)
	}
	inner, err := server.NewServer(options)
	if err != nil {
		log.Fatal(err)
	}
	inner.Start()
	inner.WaitForShutdown()
	os.Exit(0)
}

// Start starts the installed server, with some more lines of configuration.
func Start(t testing.TB, configuration string) *Server { return Installed.Start(t, configuration) }

// New is [Start] without the starting, so that the Address can be changed first.
func New(t testing.TB, configuration string) *Server { return Installed.New(t, configuration) }

// Start starts a server, with some more lines of configuration. One of them may begin a block for
// jetstream. The word USER stands for the name and password of the Address.
func (b Build) Start(t testing.TB, configuration string) *Server {
	t.Helper()
	s := b.New(t, configuration)
	s.Start()
	return s
}

// New is [Build.Start] without the starting.
func (b Build) New(t testing.TB, configuration string) *Server {
	t.Helper()
	return b.new(t, configuration, "T"+rand.Text())
}

func (b Build) new(t testing.TB, configuration, token string) *Server {
	t.Helper()
	s := &Server{t: t, program: b.findProgram(t), Token: token}
	folder := t.TempDir()
	s.config = filepath.Join(folder, "nats.conf")
	s.store = filepath.Join(folder, "store")
	listen := freeAddress(t)
	switch {
	case strings.HasPrefix(configuration, "operator:"):
		// Such a server takes only credentials.
		s.Address.URL = "nats://" + listen
	case strings.Contains(configuration, "USER"):
		s.Address.URL = fmt.Sprintf("nats://me:%s@%s", s.Token, listen)
		configuration = strings.Replace(configuration, "USER", fmt.Sprintf("user: me, password: %q", s.Token), 1)
	default:
		s.Address.URL = fmt.Sprintf("nats://%s@%s", s.Token, listen)
		configuration += fmt.Sprintf("\nauthorization { token: %q }", s.Token)
	}
	const block = "jetstream {"
	if !strings.Contains(configuration, "\n"+block) {
		configuration += "\n" + block + "}"
	}
	configuration = strings.Replace(configuration, "\n"+block, fmt.Sprintf("\n%s store_dir: %q\n", block, s.store), 1)
	if err := os.WriteFile(s.config, fmt.Appendf(nil, "listen: %q\n%s\n", listen, configuration), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Kill)
	return s
}

// StartThree starts a cluster of three servers, and returns them by name. The Address of each has it alone.
func (b Build) StartThree(t testing.TB) map[string]*Server {
	t.Helper()
	token := "T" + rand.Text()
	routes := []string{freeAddress(t), freeAddress(t), freeAddress(t)}
	servers := map[string]*Server{}
	for i, route := range routes {
		name := fmt.Sprint("s", i)
		servers[name] = b.new(t, fmt.Sprintf("server_name: %s\ncluster { name: three, listen: %q, routes: [%s] }",
			name, route, `"nats://`+strings.Join(routes, `", "nats://`)+`"`), token)
		servers[name].launch()
	}
	for _, s := range servers {
		s.awaitStart()
	}
	conn := servers["s0"].Connect()
	Await(t, "the servers to find each other", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		_, err := conn.JetStream.CreateStream(ctx, jetstream.StreamConfig{Name: "probe", Replicas: len(servers)})
		return err == nil && conn.JetStream.DeleteStream(ctx, "probe") == nil
	})
	return servers
}

// LeaderOf returns the name of the server that leads the stream whose name ends so.
func (s *Server) LeaderOf(suffix string) (leader string) {
	s.t.Helper()
	conn := s.Connect()
	Await(s.t, "a leader of "+suffix, func() bool {
		for info := range conn.JetStream.ListStreams(s.t.Context()).Info() {
			if strings.HasSuffix(info.Config.Name, suffix) && info.Cluster != nil {
				leader = info.Cluster.Leader
			}
		}
		return leader != ""
	})
	return leader
}

func (b Build) findProgram(t testing.TB) string {
	if b == Library {
		path, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
	// Debian installs it outside an ordinary user's PATH.
	for _, name := range []string{"nats-server", "/usr/sbin/nats-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("MCHECK_ALL_TOOLS") != "" {
		t.Fatal("a tool is missing: nats-server")
	}
	t.Skip("a tool is missing: nats-server")
	return ""
}

// givenOut has the addresses of this program's servers, which look free while those are down.
var givenOut sync.Map

// freeAddress stays below the ports that the system hands out. One of those could go to
// another test before the server starts, or while it is down.
func freeAddress(t testing.TB) (address string) {
	const firstPort, ports = 10_000, 20_000
	Await(t, "a free port", func() bool {
		address = fmt.Sprintf("127.0.0.1:%d", firstPort+mathrand.IntN(ports))
		if _, given := givenOut.LoadOrStore(address, true); given {
			return false
		}
		listener, err := net.Listen("tcp", address)
		return err == nil && listener.Close() == nil
	})
	return address
}

// Start starts the server, at the same address and with the same streams as before.
func (s *Server) Start() {
	s.t.Helper()
	s.launch()
	s.awaitStart()
}

func (s *Server) launch() {
	s.t.Helper()
	s.process = exec.Command(s.program, "-c", s.config)
	s.process.Env = append(os.Environ(), configVariable+"="+s.config)
	if err := s.process.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.exited = make(chan struct{})
	go func() {
		_ = s.process.Wait()
		close(s.exited)
	}()
}

func (s *Server) awaitStart() {
	s.t.Helper()
	Await(s.t, "the server to start", func() bool {
		select {
		case <-s.exited:
			// Another test may hold its port for a while, if only to see that it is free.
			s.t.Logf("the server is started again after %v", s.process.ProcessState)
			s.launch()
		default:
		}
		conn, err := cluster.Connect(s.t.Context(), s.Address)
		if err == nil {
			conn.Close()
		}
		return err == nil
	})
}

// Kill ends the server as kill -9 does.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		<-s.exited
		s.process = nil
	}
}

// Erase removes the streams of a server that is not running.
func (s *Server) Erase() {
	if err := os.RemoveAll(s.store); err != nil {
		s.t.Fatal(err)
	}
}

// Snapshot copies the files of a running server. It returns a function that puts them back
// once the server is killed, as if it had lost power before it had synced the rest.
func (s *Server) Snapshot() (restore func()) {
	s.t.Helper()
	saved := filepath.Join(s.t.TempDir(), "store")
	// A file may go while it is copied.
	Await(s.t, "a copy of the server's files", func() bool {
		return os.RemoveAll(saved) == nil && os.CopyFS(saved, os.DirFS(s.store)) == nil
	})
	return func() {
		s.Erase()
		if err := os.Rename(saved, s.store); err != nil {
			s.t.Fatal(err)
		}
	}
}

// Connect returns a connection that ends with the test.
func (s *Server) Connect() *cluster.Conn {
	s.t.Helper()
	conn, err := cluster.Connect(s.t.Context(), s.Address)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(conn.Close)
	return conn
}

// Streams lists the streams on the server, that of the roster included.
func (s *Server) Streams() []string {
	s.t.Helper()
	conn := s.Connect()
	defer conn.Close()
	var streams []string
	names := conn.JetStream.StreamNames(context.Background())
	for name := range names.Name() {
		streams = append(streams, name)
	}
	if names.Err() != nil {
		s.t.Fatal(names.Err())
	}
	return streams
}

// Together runs subtests side by side, however few the cores. It is for those that mostly wait.
func Together(t *testing.T, subtests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, subtest := range subtests {
		running.Go(func() { t.Run(name, subtest) })
	}
	running.Wait()
}

// OnEachBuild returns a test that runs another on each build, side by side.
func OnEachBuild(test func(*testing.T, Build)) func(*testing.T) {
	return func(t *testing.T) {
		Together(t, map[string]func(*testing.T){
			string(Installed): func(t *testing.T) { test(t, Installed) },
			string(Library):   func(t *testing.T) { test(t, Library) },
		})
	}
}

// Await fails the test unless a condition comes true within a minute.
func Await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !condition() {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
		time.Sleep(25 * time.Millisecond)
	}
}
