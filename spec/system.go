package spec

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// A System is the report's message system: one arrangement of a model.
type System struct {
	Model     *Model
	IDs       []int
	Network   *Network
	Processes []Process
	// Groups has the processes of each role, if the model has roles.
	Groups []Group
	// Context is nil unless it was given to [System.WithContext].
	Context context.Context

	// waits may be nil. It is new whenever the processes are.
	waits *waitMemo
}

// NewSystem places the ids, by index, on the model's topology.
func NewSystem(model *Model, ids []int) (*System, error) {
	least := model.Capacity
	for _, kind := range FaultKinds {
		least = min(least, *model.Of(kind.Fault))
	}
	if least < 0 {
		return nil, errors.New("a capacity or a fault budget cannot be negative")
	}
	sorted := slices.Sorted(slices.Values(ids))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return nil, fmt.Errorf("the id %d is given twice; ids must be distinct", sorted[i])
		}
	}
	network, err := model.Network(len(ids))
	if err != nil {
		return nil, err
	}
	groups, err := model.Groups(len(ids))
	if err != nil {
		return nil, err
	}
	s := &System{Model: model, IDs: slices.Clone(ids), Network: network, Groups: groups}
	s.makeProcesses()
	return s, nil
}

func (s *System) makeProcesses() {
	s.waits = &waitMemo{}
	s.Processes = make([]Process, len(s.IDs))
	for p := range s.IDs {
		s.Processes[p] = s.Model.Process(s.Self(p))
	}
}

// WithContext returns the same system, whose model code gives up when ctx ends.
func (s *System) WithContext(ctx context.Context) *System {
	bound := *s
	bound.Context = ctx
	bound.makeProcesses()
	return &bound
}

// Self returns what process p knows of its place.
func (s *System) Self(p int) Self {
	return Self{
		Index:    p,
		ID:       s.IDs[p],
		N:        len(s.IDs),
		Ports:    s.Network.Ports[p],
		Role:     s.Group(p).Name,
		Settings: s.Model.Settings,
		Context:  s.Context,
	}
}

// A Description is the report's instantaneous description: a global state.
type Description struct {
	Nodes []Node
	// Budget holds the faults that may still happen.
	Budget Faults
	// Observers goes with [Model.Observers]. It is replaced, never changed in place.
	Observers []Observation
	// ownsQueues lets a step change the queues in place, where it would else copy them.
	ownsQueues bool
}

// ownQueue returns a queue of process p that may be changed in place.
func (d *Description) ownQueue(p, port int) *Queue {
	queue := &d.Nodes[p].Queues[port]
	if !d.ownsQueues {
		*queue = slices.Clone(*queue)
	}
	return queue
}

// Initial returns the report's initid.
func (s *System) Initial() (*Description, error) {
	d := &Description{Budget: s.Model.Faults, Observers: s.Model.InitialObservations()}
	for p, process := range s.Processes {
		state, err := Started(process)
		if err != nil {
			return nil, err
		}
		empty := Node{Queues: make([]Queue, len(s.Network.Ports[p].In)), Byzantine: s.Byzantine(p)}
		d.Nodes = append(d.Nodes, s.Model.Enter(empty, state))
	}
	return d, nil
}

// InitialInPlace is [System.Initial] for one long run. Steps change its queues in place, so the
// caller may keep no queue from one step to the next, but in a clone.
func (s *System) InitialInPlace() (*Description, error) {
	d, err := s.Initial()
	if err != nil {
		return nil, err
	}
	d.ownsQueues = true
	return d, nil
}

// Clone returns a description that can change while d does not.
func (d *Description) Clone() *Description {
	clone := &Description{Nodes: slices.Clone(d.Nodes), Budget: d.Budget, Observers: d.Observers}
	for p := range clone.Nodes {
		queues := slices.Clone(clone.Nodes[p].Queues)
		for port := 0; d.ownsQueues && port < len(queues); port++ {
			queues[port] = slices.Clone(queues[port])
		}
		clone.Nodes[p].Queues = queues
	}
	return clone
}

// Key is equal for equal descriptions of one system, and for no others.
func (d *Description) Key() string {
	var key []byte
	for _, kind := range FaultKinds {
		key = appendInts(key, *d.Budget.Of(kind.Fault))
	}
	key = AppendObservations(key, d.Observers)
	for _, node := range d.Nodes {
		key = node.AppendKey(key)
	}
	return string(key)
}

// Idle reports whether every process has stopped or waits on empty ports.
func (d *Description) Idle() bool {
	return !slices.ContainsFunc(d.Nodes, func(n Node) bool { return !n.Idle() })
}

func appendInts(key []byte, values ...int) []byte {
	for _, value := range values {
		key = binary.AppendVarint(key, int64(value))
	}
	return key
}

func appendText(key []byte, text string) []byte {
	return append(appendInts(key, len(text)), text...)
}
