package search_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"mcheck/statespace/internal/enginetest"
	"mcheck/statespace/internal/search"
	"mcheck/statespace/internal/search/classify"
	"mcheck/statespace/internal/search/cycles"
	"mcheck/statespace/internal/state/tables"
)

// Each of three processes counts to 20, so the states are a cube and a level is a diagonal slice.
const cube = `
def process(me):
    for _ in range(20):
        step()
        me.x += 1
model(process, size = 3, public = {"x": 0})
always("off-the-point", lambda nodes: [n.x for n in nodes] != [1, 2, 4])
`

var atThePoint = classify.Question{Facts: ^classify.P}

func run(t *testing.T, config search.Config) (*search.Search, error) {
	t.Helper()
	return runOn(t, cube, config)
}

func runOn(t *testing.T, model string, config search.Config) (*search.Search, error) {
	t.Helper()
	system := enginetest.System(t, model)
	made, err := tables.New(system, nil)
	if err != nil {
		t.Fatal(err)
	}
	claims := []classify.Claim{{Property: system.Model.Properties[0]}}
	classifier := classify.New(classify.Config{Tables: made, System: system, Claims: claims, Bytes: 1 << 20})
	config.Tables = made
	config.Prepare = search.Method{Rule: tables.Literal, Classifier: classifier}.Prepared
	config.Memory = 1 << 30
	config.Gauges = &search.Gauges{}
	s, err := search.New(t.Context(), config, nil)
	t.Cleanup(s.Close)
	for err == nil && !s.Finished && !s.Halted() {
		err = s.Advance(t.Context())
	}
	return s, err
}

func TestEveryStateIsFoundOnceAtAnyNumberOfWorkers(t *testing.T) {
	const states = 21 * 21 * 21
	for _, workers := range []int{1, 4} {
		s, err := run(t, search.Config{Workers: workers, MaxStates: states})
		if err != nil || s.States() != states || s.Transitions != 3*states || s.Depth() != 60 {
			t.Fatalf("%d workers: %d states, %d transitions, depth %d: %v", workers, s.States(), s.Transitions,
				s.Depth(), err)
		}
		graph, arena, err := s.Graph(t.Context(), true)
		if err != nil {
			t.Fatal(err)
		}
		analysis, err := cycles.Analyse(t.Context(), graph, arena, cycles.Fairness)
		if err != nil {
			t.Fatal(err)
		}
		admissible, err := analysis.AdmissibleWithoutFaults(t.Context())
		if err != nil || len(graph.Edges) != 3*states || !admissible {
			t.Errorf("%d workers: the graph has %d edges: %v", workers, len(graph.Edges), err)
		}
	}
}

func TestAFatalStateEndsTheSearchAndHasAShortestPath(t *testing.T) {
	s, err := run(t, search.Config{Workers: 2, MaxStates: 10_000, Fatal: []classify.Question{atThePoint}})
	if err != nil || s.Finished || s.First(atThePoint) != 7 {
		t.Fatalf("got level %d, finished %t: %v", s.First(atThePoint), s.Finished, err)
	}
	path, _, err := s.PathTo(t.Context(), atThePoint)
	var steps [3]int
	for _, move := range path.Prefix {
		steps[move.Process]++
	}
	if err != nil || steps != [3]int{1, 2, 4} {
		t.Errorf("the processes take %v steps: %v", steps, err)
	}
}

func TestALimitLeavesWhatWasFound(t *testing.T) {
	s, err := run(t, search.Config{Workers: 1, MaxStates: 1000})
	if !errors.Is(err, search.ErrStates) || s.Finished || !s.Saw(atThePoint) {
		t.Errorf("got %v, finished %t", err, s.Finished)
	}
}

// Two tokens go round, so that the keys take more words as the search goes on.
const relay = `
def process(me):
    if me.index in (0, 20):
        send(CW, 0)
    me.x = receive(CW)
    send(CW, me.x + 1)
model(process, size = 40, public = {"x": 0})
always("short", lambda nodes: nodes[30].x == 0)
`

// outline describes a search's graph from its initial state on, whatever the numbers of its states and labels.
func outline(t *testing.T, s *search.Search) (lines []string) {
	t.Helper()
	graph, _, err := s.Graph(t.Context(), false)
	if err != nil {
		t.Fatal(err)
	}
	queue, numbers := []uint32{graph.Initial}, map[uint32]int{graph.Initial: 0}
	for i := 0; i < len(queue); i++ {
		state := graph.States[queue[i]]
		line := fmt.Sprintf("%x", s.Method.Classifier.Class(state.Class).Facts)
		for _, edge := range graph.Edges[state.First:][:state.Count] {
			if _, known := numbers[edge.To]; !known {
				numbers[edge.To] = len(queue)
				queue = append(queue, edge.To)
			}
			line += fmt.Sprint(" ", numbers[edge.To], ":", graph.Labels[edge.Label].Sends)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestKeptEdgesMakeTheSameGraph(t *testing.T) {
	var want []string
	for _, kept := range []int64{0, 1, 200_000, 1 << 30} {
		for _, workers := range []int{1, 4} {
			s, err := runOn(t, relay, search.Config{Workers: workers, MaxStates: 10_000, MaxQueue: 2, KeptBytes: kept})
			if err != nil {
				t.Fatal(err)
			}
			got := outline(t, s)
			if want == nil {
				want = got
			}
			if len(got) != int(s.States()) || !slices.Equal(got, want) {
				t.Errorf("with %d bytes and %d workers, the graph of %d states differs", kept, workers, len(got))
			}
		}
	}
}
