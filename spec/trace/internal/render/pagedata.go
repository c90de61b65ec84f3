package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcheck/internal/narrate"
	"mcheck/spec"
	"mcheck/spec/trace/internal/replay"
)

// none stands in the page's data for no position, process or flight.
const none = -1

// maxPageValue is the number of characters after which a variable's value is cut short.
const maxPageValue = 4000

// PageData is what the page's scripts know. All its text is printable.
type PageData struct {
	Title      string `json:"title"`
	Setting    string `json:"setting"`
	Conclusion string `json:"conclusion"`

	Processes []pageProcess `json:"processes"`
	// Steps starts with the opening, whose number is 0.
	Steps   []pageStep   `json:"steps"`
	Flights []pageFlight `json:"flights"`
	// States holds each distinct pageState.
	States []json.RawMessage `json:"states"`
	// Courses holds each distinct pageCourse.
	Courses []json.RawMessage `json:"courses"`
	// Monitors has the monitors' states at the start, and after each emit.
	Monitors []pageMonitors `json:"monitors"`

	// Loop and Finding are positions. Culprit is the process that the finding is about.
	Loop    int          `json:"loop"`
	Finding int          `json:"finding"`
	Culprit int          `json:"culprit"`
	Reasons []PageReason `json:"reasons"`
	// Deciding are the steps that the finding depends on directly.
	Deciding []int `json:"deciding"`
	// LoopName says what the loop stands for. Repeats is false if that is a run in which nothing more can happen.
	LoopName string `json:"loopName"`
	Repeats  bool   `json:"repeats"`
	// Condition is where the source states the property.
	Condition *pagePlace `json:"condition,omitempty"`

	// Grids has a layout for each choice of the switches Overview and Waiting.
	Grids map[string]*grid `json:"grids"`
	Marks map[mark]string  `json:"marks"`
	// Crowded opens the page in its overview.
	Crowded bool `json:"crowded"`
	// Files starts with the model's own.
	Files []pageFile `json:"files"`
}

type pageProcess struct {
	Name     string `json:"name"`
	FullName string `json:"fullName"`
	// ID is empty if the model reads no id.
	ID string `json:"id"`
	// Initial is a position in [PageData.States].
	Initial int `json:"initial"`
}

type pageStep struct {
	Number  int         `json:"number"`
	Process int         `json:"process"`
	Mark    mark        `json:"mark"`
	Text    string      `json:"text"`
	Remarks [][2]string `json:"remarks,omitempty"`
	// Verb says what the step did with the line at which the process stood, such as "ran".
	Verb  string `json:"verb,omitempty"`
	Taken int    `json:"taken"`
	Heard []int  `json:"heard,omitempty"`
	// State is that of the process afterwards, as a position in [PageData.States].
	State int `json:"state"`
	// Course is a position in [PageData.Courses].
	Course int `json:"course"`

	Quiet       bool `json:"quiet,omitempty"`
	Idle        bool `json:"idle,omitempty"`
	Foldable    bool `json:"foldable,omitempty"`
	Interrupted bool `json:"interrupted,omitempty"`
	Stops       bool `json:"stops,omitempty"`
	// Global marks a step that depends on all earlier ones.
	Global bool `json:"global,omitempty"`
}

type pageFlight struct {
	arrow
	From int    `json:"from"`
	To   int    `json:"to"`
	Port string `json:"port"`
	Text string `json:"text"`
	// Label is given only if it differs from Text.
	Label string `json:"label,omitempty"`
	// Sent and Ended are as in [replay.Flight].
	Sent  int `json:"sent"`
	Ended int `json:"ended"`
	// Leaves is the step that takes it out of its queue, or 0. It is Sent if the queue never shows it.
	Leaves int `json:"leaves"`
	// Receipt is the step that receives it, in this round of the loop or a later one, or 0.
	Receipt int `json:"receipt"`
	// Fate is in words.
	Fate string `json:"fate"`
}

type pageState struct {
	Status   narrate.Status `json:"status"`
	WaitsFor string         `json:"waitsFor,omitempty"`
	Failure  string         `json:"failure,omitempty"`
	Public   [][2]string    `json:"public,omitempty"`
	Private  [][2]string    `json:"private,omitempty"`
	Stack    []pageFrame    `json:"stack,omitempty"`
}

// A pageCourse is a [spec.Course].
type pageCourse struct {
	Lines    []pagePlace `json:"lines,omitempty"`
	Wrote    pagePlace   `json:"wrote,omitzero"`
	Assigned [][2]string `json:"assigned,omitempty"`
}

type pageFrame struct {
	pagePlace
	Function  string      `json:"function"`
	Variables [][2]string `json:"variables,omitempty"`
}

type pagePlace struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

type pageMonitors struct {
	Position int         `json:"position"`
	States   [][2]string `json:"states"`
}

// A PageReason is a line of an explanation.
type PageReason struct {
	Depth int        `json:"depth"`
	Text  string     `json:"text"`
	Place *pagePlace `json:"place,omitempty"`
}

type pageFile struct {
	Name  string   `json:"name"`
	Lines []string `json:"lines"`
}

// A pageBuilder collects the data of a page while its story is told.
type pageBuilder struct {
	story *story
	data  *PageData
	// stateOf is each process's present state.
	stateOf []int
	teller  *Teller
}

// tellPage tells a story, and returns what the page has to know of it.
func (t *Teller) tellPage(s *story) (*PageData, error) {
	data := &PageData{
		Title:      s.title(),
		Setting:    s.setting(),
		Conclusion: s.conclusion(),
		Deciding:   []int{},
		Steps:      []pageStep{},
		Marks:      markPaths,
		Crowded:    s.crowded(),
		Files:      pageSource(s.System.Model.Source),
	}
	b := &pageBuilder{story: s, data: data, teller: t}
	for p, node := range s.walker.State.Nodes {
		b.stateOf = append(b.stateOf, b.addState(p, node))
	}
	initial := slices.Clone(b.stateOf)
	b.addMonitors(0)
	for i := range s.scenes {
		b.addStep(&s.scenes[i], "", t.courses.add(pageCourse{}))
	}
	if err := s.tell(b.follow); err != nil {
		return nil, err
	}
	data.States = t.states.items
	data.Courses = t.courses.items
	b.addProcesses(initial)
	b.addFlights()
	b.addFinding()
	data.Grids = map[string]*grid{
		"steps":            s.gridByStep(s.foldQuietOutsideRounds),
		"steps waiting":    s.gridByStep(foldNothing),
		"overview":         s.gridByCause(s.foldQuietOutsideRounds),
		"overview waiting": s.gridByCause(foldNothing),
	}
	return data, nil
}

// follow takes note of a step.
func (b *pageBuilder) follow(m *replay.Moment, sc *scene) {
	p := m.Process
	switch {
	case sc.ending == narrate.Crashed:
		// A crash leaves no stack, but a reader wants to know where the process stood.
		state := b.state(p, m.Before)
		state.Status = narrate.Crashed
		state.WaitsFor = ""
		b.stateOf[p] = b.teller.states.add(state)
	case m.Advanced:
		b.stateOf[p] = b.addState(p, m.After)
	}
	b.addStep(sc, verb(m), b.addCourse(m))
	if m.Action.Kind == spec.Emit {
		b.addMonitors(m.Number)
	}
}

func verb(m *replay.Moment) string {
	switch {
	case m.Before.Stopped():
		return ""
	case m.Fault.Interrupts():
		return m.Fault.Kind().Plural + " before"
	case m.Split != nil && m.Then() != spec.NoFault:
		return m.Then().Kind().Plural + " within"
	case m.ThenRestart:
		return "restarts right after"
	case !m.Advanced:
		return "" // It is still at the same line.
	}
	return "ran"
}

// addCourse returns the position of a step's course.
func (b *pageBuilder) addCourse(m *replay.Moment) int {
	input, ranCode := b.story.narrated(m).Input()
	if !ranCode {
		return b.teller.courses.add(pageCourse{})
	}
	return b.teller.courses.addOnce(courseKey{keyOf(m.Process, m.Before), input}, func() any {
		course := b.story.narrator.Course(m.Process, m.Before, input)
		shown := pageCourse{Wrote: placeOf(course.Wrote), Assigned: pageFields(course.Assigned)}
		for _, line := range course.Lines {
			shown.Lines = append(shown.Lines, placeOf(line))
		}
		return shown
	})
}

// addState returns the position of a process's state.
func (b *pageBuilder) addState(p int, node spec.Node) int {
	return b.teller.states.addOnce(keyOf(p, node), func() any { return b.state(p, node) })
}

func (b *pageBuilder) addStep(sc *scene, verb string, course int) {
	step := pageStep{
		Course:      course,
		Idle:        sc.Kind == narrate.Idle,
		Number:      sc.step,
		Process:     sc.process,
		Mark:        sc.mark(),
		Text:        sc.Text,
		Verb:        verb,
		Taken:       sc.taken,
		Heard:       sc.heard,
		State:       b.stateOf[sc.process],
		Quiet:       sc.Quiet(),
		Foldable:    b.story.foldQuietOutsideRounds(sc),
		Interrupted: b.story.interrupted(sc),
		Stops:       sc.ending != "",
		Global:      sc.global,
	}
	for _, remark := range sc.Remarks {
		step.Remarks = append(step.Remarks, [2]string{string(remark.Tone), remark.Text})
	}
	b.data.Steps = append(b.data.Steps, step)
}

func (b *pageBuilder) state(p int, node spec.Node) pageState {
	narrator := b.story.narrator
	private, stack := narrator.Private(p, node)
	state := pageState{
		Public:  pageFields(b.story.System.Model.Inspect().Public(node.State.Public)),
		Private: pageFields(private),
	}
	node.Queues = nil // One card serves for all that the queues may hold.
	state.Status, state.WaitsFor = narrator.Status(p, node)
	if failure := node.State.Failure; failure != nil {
		state.Failure = spec.Printable(failure.Message)
	}
	for _, frame := range stack {
		if frame.Position.File == historyLibrary {
			continue // Its functions only wrap emit, so the line that calls them says more.
		}
		state.Stack = append(state.Stack, pageFrame{
			pagePlace: placeOf(frame.Position),
			Function:  spec.Printable(frame.Function),
			Variables: pageFields(frame.Variables),
		})
	}
	return state
}

func (b *pageBuilder) addMonitors(position int) {
	var fields []spec.Field
	for i, observation := range b.story.walker.State.Observers {
		state := b.story.narrator.MonitorState(i, observation)
		fields = append(fields, spec.Field{Name: observation.Property, Value: state})
	}
	b.data.Monitors = append(b.data.Monitors, pageMonitors{Position: position, States: pageFields(fields)})
}

func (b *pageBuilder) addProcesses(initial []int) {
	narrator := b.story.narrator
	for p, id := range b.story.System.IDs {
		process := pageProcess{Name: narrator.Name(p), FullName: narrator.FullName(p), Initial: initial[p]}
		if narrator.ShowsIDs() {
			process.ID = fmt.Sprint(id)
		}
		b.data.Processes = append(b.data.Processes, process)
	}
}

func (b *pageBuilder) addFlights() {
	s := b.story
	later := s.laterReceipts()
	labels := s.labels()
	b.data.Flights = []pageFlight{}
	leaves := s.leavings()
	for i, a := range s.arrows(later) {
		flight := s.flight(i)
		receipt := later[i].step
		if flight.Fate == replay.Received {
			receipt = flight.Ended
		}
		label := labels[flight.Message]
		if label == s.messageOf(i) {
			label = ""
		}
		b.data.Flights = append(b.data.Flights, pageFlight{
			arrow:   a,
			From:    flight.Sender,
			To:      flight.Receiver,
			Port:    s.narrator.Source(flight.Receiver, flight.In),
			Text:    s.messageOf(i),
			Label:   label,
			Sent:    flight.Sent,
			Ended:   flight.Ended,
			Leaves:  leaves[i],
			Receipt: receipt,
			Fate:    s.fate(flight, later[i]),
		})
	}
}

// leavings returns [pageFlight.Leaves] of each flight. A copy is shown once, however many steps it serves,
// and one that is heard stays until its receiver stops.
func (s *story) leavings() []int {
	stops := map[int]int{}
	for _, sc := range s.scenes {
		if sc.ending != "" {
			stops[sc.process] = cmp.Or(stops[sc.process], sc.step)
		}
	}
	leaves := make([]int, len(s.walker.Flights))
	first := 0
	for i, flight := range s.walker.Flights {
		leaves[i] = flight.Sent
		if !flight.Again {
			first = i
		}
		leaves[first] = flight.Ended
		if s.isHeard(flight) {
			leaves[first] = stops[flight.Receiver]
		}
	}
	return leaves
}

func (s *story) isHeard(flight replay.Flight) bool {
	return flight.Fate == replay.Received && s.sceneOf(flight.Ended).heard != nil
}

// fate tells what becomes of a flight. later is zero unless a later round receives it.
func (s *story) fate(flight replay.Flight, later laterReceipt) string {
	switch {
	case s.isHeard(flight):
		return fmt.Sprintf("heard at step %d", flight.Ended)
	case flight.Fate == replay.Received:
		return fmt.Sprintf("received at step %d", flight.Ended)
	case flight.Fate == replay.Lost:
		return "lost"
	case flight.Fate == replay.Dropped:
		return fmt.Sprintf("dropped at step %d, since its receiver had stopped", flight.Ended)
	case later.rounds == 1:
		return fmt.Sprintf("received in the next round, at step %d", later.step)
	case later.rounds > 1:
		return fmt.Sprintf("received %d rounds later, at step %d", later.rounds, later.step)
	case s.Loop != nil:
		return "never received"
	}
	return "still queued at the end"
}

func (b *pageBuilder) addFinding() {
	s, data := b.story, b.data
	data.Loop = none
	data.Finding = none
	data.Culprit = none
	data.Reasons = []PageReason{}
	if s.Loop != nil {
		data.Loop = *s.Loop
		data.LoopName = s.loopName()
		data.Repeats = s.repeats()
	}
	// No one state shows that an Eventually is violated.
	if s.Claim != nil && s.Claim.Form != spec.Eventually {
		data.Finding = s.Finding.Position
	}
	if s.Claim != nil {
		data.Deciding = append(data.Deciding, s.deciding()...)
	}
	if culprit, found := s.culprit(); found {
		data.Culprit = culprit
	}
	for _, r := range s.explanation() {
		reason := r.forPage()
		// Of a premise and a goal, the goal comes last and is what fails.
		if r.statesProperty {
			data.Condition = reason.Place
		}
		data.Reasons = append(data.Reasons, reason)
	}
	// A predicate's text may be that of a helper, which several properties share.
	if s.Claim != nil && s.Claim.Declared.File != "" {
		data.Condition = new(placeOf(s.Claim.Declared))
	}
}

func (r reason) forPage() PageReason {
	shown := PageReason{Depth: r.depth, Text: r.text}
	if r.where.File != "" {
		shown.Place = new(placeOf(r.where))
	}
	return shown
}

// PageReasons returns a predicate's own reasons as the page shows them.
func PageReasons(reasons []spec.Reason) []PageReason {
	var shown []PageReason
	for _, r := range reasons {
		shown = append(shown, reasonOf(r).forPage())
	}
	return shown
}

func placeOf(position spec.Position) pagePlace {
	return pagePlace{File: spec.Printable(position.File), Line: position.Line}
}

func pageFields(fields []spec.Field) [][2]string {
	var pairs [][2]string
	for _, field := range fields {
		value := narrate.Shorten(spec.Printable(field.Value.String()), maxPageValue)
		pairs = append(pairs, [2]string{spec.Printable(field.Name), value})
	}
	return pairs
}

func pageSource(source spec.Source) []pageFile {
	files := []pageFile{}
	for _, name := range slices.Sorted(maps.Keys(source.Files)) {
		file := pageFile{Name: spec.Printable(name), Lines: SourceLines(source.Files[name])}
		if name == source.Main {
			files = slices.Insert(files, 0, file)
		} else {
			files = append(files, file)
		}
	}
	return files
}

// SourceLines returns the lines of a model's file as the page shows them.
func SourceLines(text string) []string {
	lines := []string{}
	for line := range strings.Lines(text) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		lines = append(lines, spec.Printable(line))
	}
	return lines
}
