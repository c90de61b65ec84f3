//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"mcheck/internal/cluster"
	"mcheck/internal/cluster/clustertest"
)

// Nobody is killed, so nobody may hear CRASHED. The token goes round ROUNDS times.
const tokenRing = `
ROUNDS = param("rounds", 1000000)

def process(me):
    if me.index == 0:
        send(CW, "token")
    for round in range(ROUNDS):
        _, m = select()
        assert(m != CRASHED, "told that a neighbour crashed")
        if me.index == 0:
            print("round", round)
        send(CW, m)

model(process, size = 2, delay = "fifo", detector = True)
`

func TestTroubleInACluster(t *testing.T) {
	t.Parallel()
	each := clustertest.OnEachBuild
	clustertest.Together(t, map[string]func(*testing.T){
		"agents are lost within the budget": theProcessesOfALostAgentAreDeadBeforeTheRestAreTold,
		"an agent is lost past the budget":  aLostAgentBreaksNoModelThatHasNoCrashes,
		"submit is suspended":               aSuspendedSubmitBlamesNobody,
		"the server is away":                aServerThatIsAwayCrashesNobody,
		"the server loses power":            each(aServerThatLosesStepsEndsTheRun),
		"one of three is killed":            each(aRunOutlastsTheLossOfOneServerOfThree),
	})
}

// startRing returns once the token goes round two agents.
func startRing(c testCluster, more ...string) (s *submission, agents []*process) {
	c.t.Helper()
	agents = []*process{c.startAgent(), c.startAgent()}
	s = startSubmit(c.t, c.Address.URL, append([]string{writeModel(c.t, tokenRing), "--pace", "50ms"}, more...)...)
	s.await("round 1$")
	return s, agents
}

// endsWithoutBlame waits for a run that is incomplete or an error, has no crash, and says why.
func (s *submission) endsWithoutBlame(why string) {
	s.t.Helper()
	for more := true; more; {
		_, more = s.readLine()
	}
	code := exitCode(s.t, s.Wait())
	output := strings.Join(strings.Fields(s.stdout.String()+s.stderr.String()), " ")
	if code != exitIncomplete && code != exitError || regexp.MustCompile(`p\d crashes`).MatchString(output) ||
		!regexp.MustCompile(why).MatchString(output) {
		s.t.Errorf("exit code %d, want no verdict and %q:\n%s%s", code, why, &s.stdout, &s.stderr)
	}
}

func (s *submission) awaitDeaths() {
	s.t.Helper()
	for _, pid := range s.pids {
		clustertest.Await(s.t, "a process to end", func() bool { return !isRunning(pid) })
	}
}

func aLostAgentBreaksNoModelThatHasNoCrashes(t *testing.T) {
	s, agents := startRing(startCluster(t))
	must(t, agents[0].Process.Kill())
	s.endsWithoutBlame("was lost with its agent, and the model's budget of crashes does not allow that")
}

func aSuspendedSubmitBlamesNobody(t *testing.T) {
	s, _ := startRing(startCluster(t), "--crashes", "2")
	must(t, s.Process.Signal(syscall.SIGSTOP))
	s.awaitDeaths()
	must(t, s.Process.Signal(syscall.SIGCONT))
	s.endsWithoutBlame("suspended")
}

func aServerThatIsAwayCrashesNobody(t *testing.T) {
	c := startCluster(t)
	s, _ := startRing(c, "--crashes", "2")
	c.Kill()
	s.awaitDeaths()
	time.Sleep(2 * time.Second) // lets the roster run out, though the test holds either way
	c.Start()
	s.endsWithoutBlame("cut off from the server")
}

func aServerThatLosesStepsEndsTheRun(t *testing.T, build clustertest.Build) {
	c := testCluster{build.Start(t, ""), t}
	s, _ := startRing(c, "--crashes", "2")
	restore := c.Snapshot()
	// The log may be behind the record, so the test waits for a step that comes after the copy.
	steps, err := c.Connect().NATS.SubscribeSync("mcheck.*.record")
	must(t, err)
	for range 8 {
		_, err := steps.NextMsg(time.Minute)
		must(t, err)
	}
	c.Kill()
	restore()
	c.Start()
	s.endsWithoutBlame("has lost steps of the run")
}

func aRunOutlastsTheLossOfOneServerOfThree(t *testing.T, build clustertest.Build) {
	servers := build.StartThree(t)
	c := testCluster{servers["s0"], t}
	s, _ := startRing(c, "--set", "rounds=12")
	// Without its leader, nobody can renew a lease until the election is over.
	servers[c.LeaderOf("_roster")].Kill()
	if log := s.finish(0); !strings.Contains(log, "round 11") {
		t.Errorf("the run did not finish:\n%s", log)
	}
}

func TestAnAgentWhoseFileIsReplacedRunsItsOwnBuild(t *testing.T) {
	t.Parallel()
	original, err := exec.LookPath("mcheck")
	must(t, err)
	path := filepath.Join(t.TempDir(), "mcheck")
	must(t, os.Link(original, path))
	c := startCluster(t)
	agent := prepare(t, []string{"agent", "--cluster", c.Address.URL})
	agent.Path = path
	must(t, agent.Start())
	t.Cleanup(func() { _ = agent.Wait() }) // the end of the test has killed it
	c.awaitAgent(agent, "an agent to join", func(cluster.AgentInfo) bool { return true })
	must(t, os.Remove(path))
	must(t, os.WriteFile(path, []byte("#!/bin/sh\necho another build\n"), 0o777))

	submit := c.start([]string{"submit", "vcc-maxima", "--json"})
	if _, err := os.Stat("/proc/self/exe"); err != nil {
		submit.refuses("has been replaced")
		return
	}
	submit.result(0)
}

func TestTheManualsPermissionsAndLimitsSuffice(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/cluster.md")
	must(t, err)
	permissions := regexp.MustCompile(`(?ms)^permissions \{.*?^\}`).Find(manual)
	if permissions == nil {
		t.Fatal("the manual lists no permissions")
	}
	clustertest.OnEachBuild(func(t *testing.T, build clustertest.Build) {
		c := testCluster{build.Start(t, `accounts { A {
			jetstream { max_file: 256MB, max_mem: 0, max_streams: 3, max_consumers: 5, max_bytes_required: true }
			users: [{ USER, `+string(permissions)+` }] } }`+"\njetstream { limits { max_request_batch: 100 } }"), t}
		agent := c.startAgent()
		for _, line := range []string{"ps", "check burns -n 4", "submit vcc-maxima --crash 0@1"} {
			c.start(strings.Fields(line), "--json").result(0)
		}
		// The account has no consumer to spare, so that of the first life must go.
		restarting := writeModel(t, "def process(me): step(); step()\nmodel(process, size = 3, restarts = 1)")
		c.start([]string{"submit", restarting, "--crash", "1@1", "--json"}).result(0)
		must(t, agent.Process.Signal(syscall.SIGTERM))
		must(t, agent.Wait())
		if left := c.Streams(); len(left) > 0 {
			t.Errorf("%v are left", left)
		}
	})(t)
}
