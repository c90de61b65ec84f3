package run

import (
	"context"

	"github.com/cespare/xxhash/v2"

	"mcheck/internal/automaton"
	"mcheck/spec"
)

// DefaultTableBytes is the size past which a table forgets, unless it is given another.
const DefaultTableBytes = 64 << 20

// A State is an interned process state.
type State = automaton.State[Notes]

// Notes are what a runner keeps with each state.
type Notes struct {
	// Hash and ViewHash depend on contents alone, unlike the numbers of a state and its view.
	Hash, ViewHash uint64
	// ran numbers the points of the first step from here, and ranVaries tells that another step has other points.
	ran       uint32
	ranVaries bool
}

// A Table remembers the transitions of a model's processes, for systems of any size
// and arrangement. It serves one goroutine.
//
// What a run does never depends on what the table holds, only how fast it goes.
// So a full table forgets everything, and its runner interns its present state again.
type Table struct {
	// MaxBytes is about the most memory that the table may hold.
	MaxBytes int64

	ctx     context.Context
	model   *spec.Model
	reads   spec.Reads
	layouts map[int]layout
	*contents
	// ran has the points that were taken in contents that are now forgotten.
	ran spec.Points

	calls     int64
	idleWaits bool
}

// contents are all that a table can forget.
type contents struct {
	states  *automaton.Table[Notes]
	silence *automaton.Silence[Notes]
	places  map[place]*resident
	// outputs has the transitions that print or fail.
	outputs map[transition]Output
	// messageHashes goes by the number of a message.
	messageHashes []uint64
	points        *pointSets
	observed      map[emission]observed
	observations  map[string]*observation
}

// A layout is what all systems of one size share.
type layout struct {
	network *spec.Network
	groups  []spec.Group
}

// A place is the part of a [spec.Self] that a process depends on.
type place struct{ id, index, n int }

// A resident is the process of a place. Its start is nil until it is needed.
type resident struct {
	owner *automaton.Owner
	start *State
	// ran numbers the points that lead to the start.
	ran uint32
}

type transition struct {
	from  *State
	input automaton.Input
}

// An Output is what a process's code said on the way to a state.
type Output struct {
	Printed []string
	Failure *spec.Error
}

// An observation is an interned state of all the monitors.
type observation struct {
	observers []spec.Observation
	hash      uint64
}

// observed is where an emission leads, and the number of the points that the monitors run on the way.
type observed struct {
	to  *observation
	ran uint32
}

type emission struct {
	from    *observation
	process int
	event   uint32
}

// ReadsPlace makes a table keep every process apart.
const ReadsPlace = spec.ReadsIndex | spec.ReadsN

// NewTable returns an empty table, whose model code gives up when ctx ends.
//
// It shares one automaton among all places that agree on the id and on the constants
// in reads. So its runs are the model's only for as long as [spec.Model.Reads] shows
// no others. With [ReadsPlace] they always are.
func NewTable(ctx context.Context, model *spec.Model, reads spec.Reads) *Table {
	if model.Topology != spec.Ring && model.Topology != spec.Line || len(model.Roles) > 0 {
		reads |= ReadsPlace // The ports and the role depend on both.
	}
	t := &Table{MaxBytes: DefaultTableBytes, ctx: ctx, model: model, reads: reads, layouts: map[int]layout{}}
	t.forget()
	return t
}

func (t *Table) forgetIfFull() {
	if t.bytes() > t.MaxBytes {
		t.forget()
	}
}

func (t *Table) forget() {
	if t.contents != nil {
		t.ran = t.TakeRan()
	}
	t.contents = &contents{
		states:       &automaton.Table[Notes]{Pool: &automaton.Pool{}, Model: t.model, Annotate: t.annotate},
		places:       map[place]*resident{},
		outputs:      map[transition]Output{},
		points:       newPointSets(),
		observed:     map[emission]observed{},
		observations: map[string]*observation{},
	}
	t.silence = &automaton.Silence[Notes]{Table: t.states, Next: t.Next, Alike: sameView}
}

func sameView(a, b *State) bool { return a.View == b.View }

func (t *Table) annotate(state *State) {
	view := t.states.View(state.View)
	notes := &state.Extra
	notes.ViewHash = xxhash.Sum64String(view.Public)
	for i, mark := range [...]bool{view.Crashed, view.Failed, view.Elected, view.EverElected} {
		if mark {
			notes.ViewHash = Mix(notes.ViewHash, uint64(i))
		}
	}
	notes.Hash = Mix(xxhash.Sum64String(state.Key), notes.ViewHash)
	if state.Crashed {
		notes.Hash = Mix(notes.Hash, uint64(t.states.Node(state).Notices))
	}
	if state.Action.WaitsForIdle() {
		t.idleWaits = true
	}
}

// Mix combines two numbers into a hash, by the output function of SplitMix64.
func Mix(a, b uint64) uint64 {
	x := (a + b*0xd6e8feb86659fd93) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Calls returns how often the table has run the code of a process.
func (t *Table) Calls() int64 { return t.calls }

// IdleWaits reports whether a state with an accurate time-out has come up.
func (t *Table) IdleWaits() bool { return t.idleWaits }

func (t *Table) bytes() int64 { return t.states.Pool.Bytes.Load() }

func (t *Table) charge(bytes int) { t.states.Pool.Bytes.Add(int64(bytes)) }

// system returns the system of an arrangement, without its processes.
func (t *Table) system(ids []int) (spec.System, error) {
	size := len(ids)
	if _, known := t.layouts[size]; !known {
		network, err := t.model.Network(size)
		if err != nil {
			return spec.System{}, err
		}
		groups, err := t.model.Groups(size)
		if err != nil {
			return spec.System{}, err
		}
		t.layouts[size] = layout{network, groups}
	}
	l := t.layouts[size]
	return spec.System{Model: t.model, IDs: ids, Network: l.network, Groups: l.groups, Context: t.ctx}, nil
}

func (t *Table) resident(system *spec.System, p int) *resident {
	at := place{id: system.IDs[p]}
	if t.reads&spec.ReadsIndex != 0 {
		at.index = p
	}
	if t.reads&spec.ReadsN != 0 {
		at.n = len(system.IDs)
	}
	r := t.places[at]
	if r == nil {
		self := system.Self(p)
		r = &resident{owner: &automaton.Owner{Process: t.model.Process(self), Ports: self.Ports, Byzantine: system.Byzantine(p)}}
		t.places[at] = r
		t.charge(4 * entryOverhead)
	}
	return r
}

// start returns the initial state of process p.
func (t *Table) start(system *spec.System, p int) (*State, error) {
	r := t.resident(system, p)
	if r.start != nil {
		t.points.taken[r.ran] = true
		return r.start, nil
	}
	// Each start may be quick, while those of thousands of processes pass a limit.
	if err := context.Cause(t.ctx); err != nil {
		return nil, err
	}
	t.calls++
	state, err := spec.Started(r.owner.Process)
	if err != nil {
		return nil, err
	}
	r.start = t.states.Intern(r.owner, t.model.Enter(spec.Node{}, state))
	t.keepOutput(transition{r.start, beginning}, state)
	r.ran = t.numberOf(state.Ran)
	t.points.taken[r.ran] = true
	return r.start, nil
}

// beginning stands for the way into an initial state. A runner uses no tags, so it is free.
const beginning = automaton.Tagged

// Next returns the state after an input.
func (t *Table) Next(from *State, input automaton.Input) (*State, error) {
	if to := t.states.Known(from, input); to != nil {
		return to, nil
	}
	t.calls++
	node, err := t.states.Run(from, input)
	if err != nil {
		return from, err
	}
	to := t.states.Intern(from.Owner, node)
	t.states.Remember(from, input, to)
	t.keepOutput(transition{from, input}, node.State)
	t.keepPoints(from, input, node.State.Ran)
	return to, nil
}

func (t *Table) keepOutput(by transition, state spec.State) {
	if len(state.Printed) == 0 && state.Failure == nil {
		return
	}
	t.outputs[by] = Output{state.Printed, state.Failure}
	t.charge(entryOverhead)
	for _, line := range state.Printed {
		t.charge(16 + len(line))
	}
}

// Breaks is [automaton.Silence.Breaks]. An error is the run's only if it takes that step.
func (t *Table) Breaks(state *State) bool {
	breaks, _ := t.silence.Breaks(state, false)
	return breaks
}

// View returns the [spec.Node.View] of a state.
func (t *Table) View(state *State) *spec.View { return t.states.View(state.View) }

// Message returns a message by its number.
func (t *Table) Message(number uint32) spec.Message { return t.states.Pool.Message(number) }

// MessageHash depends on a message's contents alone, unlike its number.
func (t *Table) MessageHash(number uint32) uint64 {
	for known := len(t.messageHashes); known <= int(number); known++ {
		t.messageHashes = append(t.messageHashes, xxhash.Sum64String(string(t.Message(uint32(known)))))
	}
	return t.messageHashes[number]
}

func (t *Table) internObservers(observers []spec.Observation) *observation {
	key := string(spec.AppendObservations(nil, observers))
	if t.observations[key] == nil {
		t.observations[key] = &observation{observers, xxhash.Sum64String(key)}
		t.charge(2 * (entryOverhead + len(key)))
	}
	return t.observations[key]
}

// observe returns the state of the monitors after an emission.
func (t *Table) observe(system *spec.System, e emission) (*observation, error) {
	if known := t.observed[e]; known.to != nil {
		t.points.taken[known.ran] = true
		return known.to, nil
	}
	observers, err := system.Observe(e.from.observers, e.process, t.Message(e.event))
	if err != nil {
		return e.from, err
	}
	to := t.internObservers(observers)
	var ran spec.Points
	for _, observer := range observers {
		ran = ran.Union(observer.Ran)
		// Equal keys do not make equal failures, so a failure keeps its own words.
		if observer.Failure != nil {
			to = &observation{observers, to.hash}
		}
	}
	t.observed[e] = observed{to, t.numberOf(ran)}
	t.points.taken[t.observed[e].ran] = true
	t.charge(entryOverhead)
	return to, nil
}
