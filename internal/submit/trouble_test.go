package submit

import (
	"testing"

	"mcheck/internal/cluster"
	"mcheck/internal/cluster/clustertest"
)

// A reader may be served by a replica that is behind, and so ask for a position that is yet to come.
func TestAReaderGivesNothingUpToItsPosition(t *testing.T) {
	t.Parallel()
	clustertest.OnEachBuild(func(t *testing.T, build clustertest.Build) {
		space, err := cluster.NewSpace(t.Context(), build.Start(t, "").Connect())
		must(t, err)
		s := newStream(space)
		must(t, space.Conn.Persist(t.Context(), s.create))
		r := &reader{stream: s, subject: recordSubject, after: 2}
		defer r.stop()
		must(t, space.Conn.Persist(t.Context(), r.subscribe))
		for position := 1; position <= 3; position++ {
			_, err := s.publish(t.Context(), recordSubject, position)
			must(t, err)
		}
		var got int
		if err := r.next(t.Context(), &got); err != nil || got != 3 {
			t.Errorf("got the value at %d: %v", got, err)
		}
	})(t)
}

// A machine that sleeps stops the clock by which its processes would end themselves.
func TestAStepOfAProcessThatWasGivenUpDisruptsTheRun(t *testing.T) {
	system := load(t, "def process(me): select()\nmodel(process, size = 2, crashes = 1)", 1, 2)
	c := newConductor(system, Options{}, stream{}, []string{"awake", "asleep"})
	c.replay = startReplay(t, system)
	c.begun = true
	for _, m := range c.members {
		m.phase = running
		c.hosts[m.host] = hostServing
	}
	must(t, c.follow(t.Context(), record{Kind: hostLeft, Host: "asleep"}))
	if c.disruption != "" {
		t.Fatalf("a crash within the budget disrupts the run: %s", c.disruption)
	}
	must(t, c.follow(t.Context(), record{Kind: stepped, Process: 1, Number: 1}))
	if c.disruption == "" {
		t.Error("the run goes on")
	}
}
