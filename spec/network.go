package spec

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"weak"
)

// The topologies. [Custom] stands for [Model.Connect].
const (
	Ring     = "ring"
	Line     = "line"
	Complete = "complete"
	Star     = "star"
	Custom   = "custom"
)

// The positions of the two ports of a process on a ring or a line.
const (
	CW  = 0
	CCW = 1
)

// Limits on the size of a network.
const (
	MaxProcesses = 1 << 14
	MaxLinks     = 1 << 20
)

// A Port is what a model calls a port: a Name, or if that is empty a Number.
type Port struct {
	Name   string
	Number int
}

func (p Port) String() string {
	if p.Name != "" {
		return p.Name
	}
	return strconv.Itoa(p.Number)
}

// Ports are the input and output ports of one process.
type Ports struct{ In, Out []Port }

// A Connection is an element of the communication relation, by port name.
type Connection struct {
	Sender   int
	Out      Port
	Receiver int
	In       Port
}

// A Link is a Connection with each port given by its position in [Ports].
type Link struct{ Sender, Out, Receiver, In int }

// A Network is the report's communication relation. It is never changed.
type Network struct {
	Ports []Ports // by process
	Links []Link

	// firstPort numbers the output ports of all processes in one sequence. It has each one's first number.
	firstPort []int
	// fromPort groups the links by that number, and fromProcess by their sender.
	fromPort, fromProcess grouping
}

// Reached returns the positions in Links over which a send travels. The port
// may be [All].
func (n *Network) Reached(sender, port int) []int {
	if port == All {
		return n.fromProcess.of(sender)
	}
	return n.fromPort.of(n.firstPort[sender] + port)
}

// Reaches is [Network.Reached] for any send, one on [Several] ports included.
func (n *Network) Reaches(sender int, send Action) []int {
	if send.Port != Several {
		return n.Reached(sender, send.Port)
	}
	var links []int
	for _, port := range send.Ports {
		links = append(links, n.Reached(sender, port)...)
	}
	return links
}

// NewNetwork connects size processes. Ports are ordered by first mention, and
// a connection that is repeated counts once.
func NewNetwork(size int, relation []Connection) (*Network, error) {
	if len(relation) > MaxLinks {
		return nil, fmt.Errorf("the topology has %d links; the limit is %d", len(relation), MaxLinks)
	}
	type end struct {
		process int
		output  bool
		port    Port
	}
	ports := make([]Ports, size)
	positions := map[end]int{}
	position := func(e end, list *[]Port) int {
		if _, known := positions[e]; !known {
			positions[e] = len(*list)
			*list = append(*list, e.port)
		}
		return positions[e]
	}
	var links []Link
	seen := map[Link]bool{}
	for _, c := range relation {
		if min(c.Sender, c.Receiver) < 0 || max(c.Sender, c.Receiver) >= size {
			return nil, fmt.Errorf("the topology links process %d to process %d, but the indexes are 0 to %d",
				c.Sender, c.Receiver, size-1)
		}
		link := Link{
			Sender:   c.Sender,
			Out:      position(end{c.Sender, true, c.Out}, &ports[c.Sender].Out),
			Receiver: c.Receiver,
			In:       position(end{c.Receiver, false, c.In}, &ports[c.Receiver].In),
		}
		if !seen[link] {
			seen[link] = true
			links = append(links, link)
		}
	}
	return indexed(ports, links), nil
}

// NewRing returns the report's ring: what i sends CW arrives on port CW of i+1.
func NewRing(size int) *Network { return twoWay(size, true) }

// NewLine returns a ring cut between its last process and its first.
func NewLine(size int) *Network { return twoWay(size, false) }

func twoWay(size int, closed bool) *Network {
	both := []Port{CW: {Name: "CW"}, CCW: {Name: "CCW"}}
	var links []Link
	for i := range size {
		if closed || i+1 < size {
			links = append(links, Link{i, CW, (i + 1) % size, CW})
		}
		if closed || i > 0 {
			links = append(links, Link{i, CCW, (i + size - 1) % size, CCW})
		}
	}
	return indexed(slices.Repeat([]Ports{{In: both, Out: both}}, size), links)
}

// lastByIndex shares the last network of [byIndex] for as long as it is in use. It may take 70 MB, and
// each worker and each replay asks for it again.
var lastByIndex struct {
	sync.Mutex
	size, hubs int
	loopback   bool
	network    weak.Pointer[Network]
}

// byIndex connects each of the first hubs processes to all others, both ways.
// A port is named for the process at its other end.
func byIndex(size, hubs int, loopback bool) (*Network, error) {
	if hubs*(size-1) > MaxLinks {
		return nil, fmt.Errorf("%d fully connected processes need more than the limit of %d links", size, MaxLinks)
	}
	last := &lastByIndex
	last.Lock()
	defer last.Unlock()
	network := last.network.Value()
	if network == nil || last.size != size || last.hubs != hubs || last.loopback != loopback {
		network = connectByIndex(size, hubs, loopback)
		last.size, last.hubs, last.loopback = size, hubs, loopback
		last.network = weak.Make(network)
	}
	return network, nil
}

func connectByIndex(size, hubs int, loopback bool) *Network {
	// NewNetwork would take seconds over a million links. Here the ports of a process are in order
	// of their numbers, so a port's position can be computed.
	position := func(process, other int) int {
		switch {
		case process >= hubs:
			return min(other, hubs)
		case other > process && !loopback:
			return other - 1
		}
		return other
	}
	ports := make([]Ports, size)
	links := make([]Link, 0, hubs*size)
	for i := range size {
		neighbours := hubs
		if i < hubs {
			neighbours = size
		}
		own := slices.Grow([]Port(nil), neighbours-1)
		connect := func(j int) {
			own = append(own, Port{Number: j})
			links = append(links, Link{i, position(i, j), j, position(j, i)})
		}
		for j := range neighbours {
			if i != j || loopback {
				connect(j)
			}
		}
		if loopback && i >= neighbours {
			connect(i)
		}
		ports[i] = Ports{In: own, Out: own}
	}
	return indexed(ports, links)
}

func indexed(ports []Ports, links []Link) *Network {
	n := &Network{Ports: ports, Links: links, firstPort: make([]int, len(ports))}
	outputs := 0
	for p := range ports {
		n.firstPort[p] = outputs
		outputs += len(ports[p].Out)
	}
	n.fromPort = groupBy(links, outputs, func(link Link) int { return n.firstPort[link.Sender] + link.Out })
	n.fromProcess = groupBy(links, len(ports), func(link Link) int { return link.Sender })
	return n
}

// A grouping has the positions of links, by a key. The groups share one array, because a slice
// for each of a million ports would not fit a small memory budget.
type grouping struct {
	positions []int
	// starts has the place in positions where each key's group starts, and then their end.
	starts []int32
}

// groupBy groups links by a key from 0 to keys-1. Each group keeps the order of the links.
func groupBy(links []Link, keys int, keyOf func(Link) int) grouping {
	g := grouping{positions: make([]int, len(links)), starts: make([]int32, keys+1)}
	for _, link := range links {
		g.starts[keyOf(link)]++
	}
	// The sums mark the end of each group. Filling it from the back moves the mark to its start.
	for key := range keys {
		g.starts[key+1] += g.starts[key]
	}
	for i, link := range slices.Backward(links) {
		key := keyOf(link)
		g.starts[key]--
		g.positions[g.starts[key]] = i
	}
	return g
}

func (g grouping) of(key int) []int { return slices.Clip(g.positions[g.starts[key]:g.starts[key+1]]) }
