package render_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"mcheck/spec"
	"mcheck/spec/star"
	"mcheck/spec/trace"
	"mcheck/spec/trace/internal/replay/replaytest"
)

// TestInBrowser opens each page as a file, all in one browser.
func TestInBrowser(t *testing.T) {
	ctx := startBrowser(t)
	tab{t, ctx}.do(chromedp.Navigate("about:blank"))
	for name, test := range map[string]func(tab){
		"stepping":            stepping,
		"clicking":            clicking,
		"faults":              faults,
		"hostilePage":         hostilePage,
		"large":               large,
		"mermaid":             mermaid,
		"filesAndFrames":      filesAndFrames,
		"failure":             failure,
		"restart":             restart,
		"crashAndWaiting":     crashAndWaiting,
		"broadcast":           broadcast,
		"nextRound":           nextRound,
		"hang":                hang,
		"browserBack":         browserBack,
		"keyboardAlone":       keyboardAlone,
		"longCaptions":        longCaptions,
		"narrowWindow":        narrowWindow,
		"finding":             finding,
		"addressAndResize":    addressAndResize,
		"legendAndCross":      legendAndCross,
		"condition":           condition,
		"monitors":            monitors,
		"heardMessages":       heardMessages,
		"eventsInOrder":       eventsInOrder,
		"decidingSteps":       decidingSteps,
		"everyJumpReturns":    everyJumpReturns,
		"courseOfAStep":       courseOfAStep,
		"smallWindows":        smallWindows,
		"figure8":             figure8,
		"exploringByKeyboard": exploringByKeyboard,
		"editingTheModel":     editingTheModel,
		"findingNames":        findingNames,
	} {
		t.Run(name, func(t *testing.T) { test(tab{t, ctx}) })
	}
}

func stepping(b tab) {
	b.open(export(b, fixture("lelann"), "html"), "")
	b.want("#position", "18 / 18")
	b.press(kb.Home + kb.ArrowRight + kb.ArrowDown + kb.ArrowRight + kb.ArrowRight + kb.ArrowRight + kb.ArrowLeft)
	b.want("#position", "4 / 18")
	b.want(".field.changed", "best = 2|id = 2")
	b.press("n")
	b.want("#now .overtake", "1 overtakes 3 (sent earlier, at step 2)")
	b.want(".card.selected .chip", "3|1")
	b.want(".chip.gone", "1")
	b.want("#source .ran", "id = receive(CW)|if id == me.id:|best = max(best, id)|send(CW, id)")
	b.want("#source .next", "send(CW, id)")
	b.want("#diagram .label.overtaken", "3")
	if *update {
		screenshot := must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))
		must(0, os.WriteFile("../../../../docs/images/page.png", screenshot, 0o666))
	}
	b.press("c")
	b.want(".number:not(.unrelated)", "1|2|3|6|7|8")
	b.press("m")
	b.want("#position", "7 / 18")
	b.want(".chip.changed", "1")
	b.want("#now .muted", "the message is received at step 8")
	b.press("]")
	b.want("#position", "13 / 18")
	b.search("too late")
	b.want("#position", "12 / 18")
	b.want("#now .muted", "")
}

func clicking(b tab) {
	b.open(export(b, fixture("lelann"), "html"), "3")
	b.want("#position", "3 / 18")
	b.click("#forward", 0)
	b.want("#position", "4 / 18")
	b.click(".number", 9)
	b.want("#position", "10 / 18")
	b.want(".card.selected .returned.changed", "returned")
	b.click(".flight .shaft", 7)
	b.want("#position", "14 / 18")
	b.click(".flight .shaft", 7)
	b.want("#position", "15 / 18")
	b.click(".card .process-name", 1)
	b.want("#source .next", "id = receive(CW)")
	b.click("#overview", 0)
	b.click("#diagram .mark", 2) // the third to start
	b.want("#position", "3 / 18")
}

func faults(b tab) {
	b.open(export(b, fixture("faults"), "html"), "")
	wantText(b.T, b.texts("#now"), "nobody answered", "assertions is violated")
	wantText(b.T, b.texts("#source .halted"), "assert(")
	b.want(".label.lost", "(7,)")
	if crosses := b.eval(`document.querySelectorAll("#diagram .cross").length`); crosses != "2" {
		b.Errorf("a crash and a failure have %s crosses", crosses)
	}
	wantText(b.T, b.texts(".caption"), "step 11: p2 has stopped")
	b.press("w")
	wantText(b.T, b.texts(".caption"), "p2 idles")
}

func hostilePage(b tab) {
	b.open(export(b, hostile(b), "html"), "0")
	seen := ""
	for range 14 {
		b.press(kb.ArrowRight)
		seen += b.texts("#now")
	}
	wantText(b.T, seen, hostileTexts...)
	wantText(b.T, b.texts("h1"), hostileTexts[0])
	wantText(b.T, b.texts("#source"), hostileTexts[0], hostileTexts[1])
	b.check(`typeof owned == "undefined" && document.images.length == 0`)
	b.check(`performance.getEntriesByType("resource").length == 0`)
}

// large checks that the cost of a step depends on the window, not on the trace.
func large(b tab) {
	b.open(export(b, longRun(b, 64, 10_000), "html"), "")
	const shown = `(() => {
		const mark = document.querySelector(".halo, .band").getBoundingClientRect();
		const window = scroller.getBoundingClientRect();
		const card = document.querySelector(".card.selected").getBoundingClientRect();
		return [
			mark.top > window.top && mark.bottom < window.bottom,
			card.top > 0 && card.bottom < innerHeight,
			diagram.querySelectorAll("*").length < 2000,
		];
	})()`
	b.search("5000")
	b.want("#position", "5000 / 10000")
	for _, keys := range []string{kb.ArrowRight, "o", kb.PageDown, kb.End} {
		b.press(keys)
		if b.eval(shown) != "true,true,true" {
			b.Errorf("after %q, step and card in sight and few elements: %s", keys, b.eval(shown))
		}
	}
	b.want("#position", "10000 / 10000")
}

// mermaid has Mermaid itself parse and draw each diagram.
func mermaid(b tab) {
	library := url.URL{Scheme: "file", Path: filepath.ToSlash(reader(b.T, "mermaid/dist/mermaid.min.js"))}
	b.open(`<head><meta charset="utf-8"><script src="`+library.String()+`"></script></head><body>`, "")
	draw := func(playback *trace.Playback) string {
		text := must(json.Marshal(export(b, playback, "mermaid")))
		b.eval(`mermaid.render("drawn", %s).then(({svg}) => document.body.innerHTML = svg)`, text)
		return b.texts("svg text")
	}
	wantText(b.T, draw(fixture("lelann")), "p1 (id 3)", "1 overtakes 3 (sent earlier, at step 2)",
		"nothing more can happen")
	wantText(b.T, draw(circling(b)), "for ever")
	wantText(b.T, draw(fixture("faults")), "6. crashes", "the message is lost", `state = {"again": None}`)
	wantText(b.T, draw(casted(b)), "a client", "2. emits said", "3. hello (sent at step 1)")
	wantText(b.T, draw(hostile(b)), hostileTexts...)
	if b.eval("typeof owned") != "undefined" {
		b.Error("a message ran as a script")
	}
}

// voting is a model of three files. The chair, p0, asks all for their votes and tests each answer.
func voting(b tab, property string, schedule spec.Schedule) string {
	source := spec.Source{Main: "voting.star", Files: map[string]string{}}
	for _, name := range []string{"voting.star", "ballots.star", "limits.star"} {
		source.Files[name] = strings.ReplaceAll(testFile(name), "\r\n", "\n")
	}
	model := must(star.Reload("voting", source))
	return export(b, play(b, model, 4, trace.Trace{Schedule: schedule, Property: property}), "html")
}

func filesAndFrames(b tab) {
	b.open(voting(b, "", replaytest.Steps(0, 0)), "1")
	b.want("#files option", "voting.star|ballots.star|limits.star")
	b.want(".selected .frame", "process() voting.star:12|collect() ballots.star:8")
	b.want("#source .next", "voter, vote = select()")
	b.click(".selected .frame", 0)
	b.want("#source .opened", "collect()")
	b.check(`$("#files").value == "voting.star"`)
	b.eval(`document.querySelector("#files").focus()`)
	b.press(kb.End)
	wantText(b.T, b.texts("#source"), "HIGHEST = 2")
}

func failure(b tab) {
	b.open(voting(b, spec.Assertions, replaytest.Steps(0, 0, 3, 0, 3, 0, 0, 2)), "")
	wantText(b.T, b.texts(".card.selected"), "failed", "too high", "collect() ballots.star:9", "test() ballots.star:4")
	wantText(b.T, b.texts(".card.selected .field"), "vote = 3")
	b.want("#source-name .halted", "failed at line 4")
	wantText(b.T, b.texts("#reasons"), "in test, where vote = 3", "ballots.star:4")

	atOnce := loadText(b, "def process(me):\n    assert(me.index != 2)\nmodel(process)")
	b.open(export(b, play(b, atOnce, 3, trace.Trace{Property: spec.Assertions}), "html"), "")
	b.want(".card.selected .process-name", "p2")
}

func restart(b tab) {
	b.open(voting(b, "", spec.Schedule{{}, {Process: 1}, {Process: 1, Fault: spec.Restart}}), "3")
	wantText(b.T, b.texts("#now"), "p1 restarts before line 7", "forgets vote = 1")
	b.want("#source-name .link", "restarts before line 7|waits at line 5")
	b.want("#source .ran", "")
}

func crashAndWaiting(b tab) {
	b.open(voting(b, "", spec.Schedule{{}, {Process: 1}, {Fault: spec.Crash}, {}}), "2")
	b.check(`$("#files").value == "voting.star"`)
	b.press(kb.ArrowRight)
	b.want("#source-name .link", "crashed before line 8")
	b.want("#source .halted", "voter, vote = select()")
	b.want(".status", "crashed|running|waiting for a message from p0|waiting for a message from p0")
}

func broadcast(b tab) {
	// The first copy is never received, and the second after the third.
	b.open(voting(b, "", replaytest.Steps(0, 0, 3, 0, 2, 0)), "1")
	b.check(`$(".label").classList.contains("message")`)
	for _, position := range []string{"2", "1", "3", "1", "2"} {
		b.press("m")
		b.want("#position", position+" / 3")
	}
}

func nextRound(b tab) {
	b.open(export(b, circling(b), "html"), "")
	b.want(".flight.pending", "")
	wantText(b.T, b.texts(".flight.current"), "sent at step 5, received in the next round, at step 2")
	b.press("m")
	b.want("#position", "2 / 5")
	b.press(kb.End)
	b.want("#now .loop", "The run goes on at step 2.")
	b.want(".caption .loop", "from here on, repeats for ever")
	b.press(kb.ArrowRight + "o")
	b.want("#position", "2 / 5")
	b.want("#diagram .label.loop", "repeats for ever")
}

func hang(b tab) {
	b.open(export(b, fixture("lelann"), "html"), "")
	b.want(".caption .loop", "from here on, nothing more can happen")
	wantText(b.T, b.texts(".caption"), "steps 16-18: p1 polls and finds nothing; p0 and p2 have stopped")
	b.want("#now .loop", "Nothing more can happen.")
	b.press(kb.Home + kb.End)
	b.want(".card.selected .process-name", "p1 (id 3)")
	wantText(b.T, b.texts("#now"), "p1 (id 3) waits for a message on CW")
	wantText(b.T, b.texts("#reasons"), "p1 (id 3) waits for a message on CW")
	b.press(kb.ArrowRight + "o")
	b.want("#position", "18 / 18")
	b.want("#diagram .label.loop", "nothing more can happen")
}

func browserBack(b tab) {
	b.open(export(b, fixture("lelann"), "html"), "10")
	b.press(kb.ArrowRight + "m]")
	b.want("#position", "6 / 18")
	for _, position := range []string{"2", "11"} {
		b.eval("history.back()")
		b.waitFor("view.position == " + position)
	}
}

func keyboardAlone(b tab) {
	b.open(voting(b, "", replaytest.Steps(0, 0)), "1")
	b.press("k") // to a process that takes no step
	b.want(".card.selected .process-name", "p3")
	b.check(`!$(".card.selected .field").checkVisibility()`)
	b.press("u")
	b.check(`$(".card.selected .field").checkVisibility() && $(".card.selected .field").clientHeight > 30`)
	b.check(`$("#source").textContent.includes("a line so long")`)
	b.check(`$("#source").scrollWidth <= $("#source").clientWidth`)
	b.resize(1280, 500)
	b.press("s" + kb.End)
	b.waitFor(`sourcePane.scrollTop > 0`)
	b.waitFor(`sourcePane.scrollTop + sourcePane.clientHeight >= sourcePane.scrollHeight - 1`)
	b.press(kb.ArrowUp)
	b.want("#position", "1 / 1")
	b.press(kb.Escape + kb.ArrowUp)
	b.want("#position", "0 / 1")
}

// captionsFit is true if every caption is inside the diagram, and is whole or ends in an ellipsis.
const captionsFit = `[...document.querySelectorAll(".caption .clamped")].every(text =>
	text.getBoundingClientRect().right <= scroller.getBoundingClientRect().right &&
	text.scrollWidth <= text.clientWidth &&
	(text.scrollHeight <= text.clientHeight || getComputedStyle(text).webkitLineClamp != "none"))`

func longCaptions(b tab) {
	b.open(export(b, fixture("faults"), "html"), "7")
	b.resize(1000, 800)
	b.check(captionsFit)
	b.check(`[...document.querySelectorAll(".caption .clamped")].some(text => text.clientHeight > 20)`)
}

func narrowWindow(b tab) {
	b.open(export(b, fixture("lelann"), "html"), "8")
	b.resize(390, 800)
	b.press(kb.ArrowRight)
	b.check(captionsFit)
	b.want(".label.current", "1")
	b.check(`document.documentElement.scrollWidth <= 390`)
	b.eval(`document.querySelector("#processes").scrollIntoView()`)
	b.check(`scrollY > 0 && $("#forward").getBoundingClientRect().top >= 0`)
	b.click("#forward", 0)
	b.want("#position", "10 / 18")
}

func finding(b tab) {
	b.open(export(b, longRun(b, 3, 1460), "html"), "")
	for query, position := range map[string]string{"step 700": "700", "1,460": "1460"} {
		b.search(query)
		b.want("#position", position+" / 1460")
	}
	b.open(export(b, fixture("lelann"), "html"), "")
	b.search("3")
	b.want("#position", "3 / 18")
	b.want("#matches", "1 of 5")
	b.eval(`document.querySelector("#search").focus()`)
	b.press(kb.Enter + kb.Escape)
	wantText(b.T, b.texts("#now"), "sends 3")
	b.search("eventually-elected")
	b.want("#position", "18 / 18")
	b.search("best = 2")
	b.want(".field.changed", "best = 2|id = 2")
	b.search("nowhere")
	b.want("#matches", "no match")
}

func addressAndResize(b tab) {
	page := export(b, longRun(b, 3, 300), "html")
	b.open(page, "5")
	b.press("jc")
	selected := b.texts(".card.selected .process-name")
	b.waitFor(`location.hash.includes("causes")`)
	b.open(page, b.eval("location.hash.slice(1)"))
	b.want(".card.selected .process-name", selected)
	b.check(`$("#causes").checked && view.position == 5 && view.selected != steps[5].process`)

	b.eval("scroller.scrollTop = 2000")
	b.resize(1100, 700)
	b.check("scroller.scrollTop == 2000")

	b.open(page, "999")
	b.want(".notice", "There is no step 999. This is the last one.")
}

func legendAndCross(b tab) {
	b.open(export(b, fixture("lelann"), "html"), "")
	b.check(`Object.keys(trace.marks).every(mark => $("#keys ." + mark))`)
	// The message of step 12 is dropped by p0.
	b.check(`Math.abs($(".crossed").getBBox().x + 3.5 - laneX(0)) < 1`)

	// This message is dropped by the step at which its receiver returns.
	model := loadText(b, `model(lambda me: send(CW, "late") if me.index == 0 else step())`)
	b.open(export(b, play(b, model, 2, trace.Trace{Schedule: replaytest.Steps(0, 0, 1, 0)}), "html"), "")
	b.check(`$("#diagram .crossed").getBBox().x + 7 < laneX(1) - 5`)
}

func condition(b tab) {
	b.open(export(b, counted(b, "small"), "html"), "")
	wantText(b.T, b.texts("#reasons"), "total(nodes) < 1", "test.star:9", "total(nodes) is 1")
	wantText(b.T, b.texts("#source .condition"), `always("small"`)
	b.check(`view.place == trace.condition`)
	b.press("j")
	b.check(`view.place == null`)
	b.press(kb.Home)
	b.search("small")
	b.want("#position", "1 / 4")
	b.click("#reasons .link", 0)
	wantText(b.T, b.texts("#source .opened"), `always("small"`)
}

func monitors(b tab) {
	b.open(export(b, casted(b), "html"), "1")
	b.want(".monitors .field", "once = nothing")
	b.press(kb.ArrowRight)
	b.want(".monitors .changed", "once = heard one")
	wantText(b.T, b.texts("#diagram .name"), "server0", "a client")
}

func heardMessages(b tab) {
	model := loadText(b, `
def process(me):
    if me.index == 0:
        send(1, "vote")
        return
    for _ in range(2):
        upon({"voted": heard(1, "vote")})
    step()
model(process, topology = "complete")`)
	b.open(export(b, play(b, model, 2, trace.Trace{Schedule: replaytest.Steps(0, 0, 1, 0, 1, 0, 1, 0)}), "html"), "1")
	for range 3 {
		b.want(".chip:not(.gone)", `"vote"`)
		b.press(kb.ArrowRight)
	}
	b.want(".chip.gone", `"vote"`)
}

func eventsInOrder(b tab) {
	model := loadText(b, `
model(lambda me: emit(me.index))
monitor("two", lambda count, index, event: count + 1 if count < 2 else fail("three"), 0)`)
	script := trace.Trace{Schedule: replaytest.Steps(2, 0, 1, 0, 0, 0), Property: "two"}
	b.open(export(b, play(b, model, 3, script), "html"), "3&overview=1&causes=1")
	b.check(`scale.grid.rowOf.join() == "1,2,3"`)
	b.want(".unrelated", "")
}

// votes is violated once two processes have voted. p0 only takes a step.
const votes = `
def limit(most):
    return lambda nodes: len([n for n in nodes if n.vote]) <= most
def process(me):
    step()
    if me.index > 0:
        doubled = 2 * me.index
        me.vote = doubled
    else:
        print("abstains")
    receive(CW)
model(process, public = {"vote": None})
always("one", limit(1))`

func voted(b tab) string {
	script := trace.Trace{Schedule: replaytest.Steps(0, 0, 1, 0, 2, 0), Property: "one"}
	return export(b, play(b, loadText(b, votes), 3, script), "html")
}

func decidingSteps(b tab) {
	b.open(voted(b), "3&causes=1")
	b.want(".number:not(.unrelated)", "2|3")
	b.want("#source .condition", `always("one", limit(1))`)
	b.want("#fields tr:last-child td", "None|2|4")
	b.want("#fields .changed", "4")
	b.open(voted(b), "3&causes=false")
	b.check(`!$("#causes").checked`)
}

func courseOfAStep(b tab) {
	b.open(voted(b), "2")
	b.want("#source .ran", "step()|if me.index > 0:|doubled = 2 * me.index|me.vote = doubled|receive(CW)")
	b.want("#source .wrote", "me.vote = doubled")
	b.want(".assigned .field", "doubled = 2")
	b.search("p0 prints")
	b.want("#position", "1 / 3")
}

func everyJumpReturns(b tab) {
	b.open(export(b, fixture("lelann"), "html"), "9")
	var before []string
	for _, jump := range []func(){
		func() { b.click(".number", 1) },
		func() { b.click("#diagram .mark", 6) },
		func() { b.click(".frame", 0) },
		func() { b.click("#slider", 0) },
		func() { b.press(kb.PageUp) },
	} {
		before = append(before, b.eval("address()"))
		jump()
	}
	for _, address := range slices.Backward(before) {
		b.eval("history.back()")
		b.waitFor(fmt.Sprintf("address() == %q", address))
	}
}

func smallWindows(b tab) {
	b.open(export(b, fixture("lelann"), "html"), "14")
	b.resize(844, 390)
	b.check(`sourcePane.clientHeight >= 100 && scale.showsCurrent`)
	b.press("?")
	b.check(`$("#keys").scrollTop == 0 && $("#keys").scrollHeight > $("#keys").clientHeight`)
	b.press(kb.Escape)
	b.resize(390, 600)
	b.check(`scale.showsCurrent`)
	for _, control := range []string{".frame", "#source-name .link"} {
		b.eval(`document.querySelector(%q).focus()`, control)
		b.press(kb.Enter + kb.ArrowLeft)
		b.check(fmt.Sprintf(`document.activeElement.matches(%q)`, control))
	}
}

func findingNames(b tab) {
	b.open(export(b, longRun(b, 40, 200), "html"), "")
	b.search("p3")
	b.check(`finder.matches.length > 0 && finder.matches.every(m => /p3\b/.test(sentence(steps[m.position])))`)
	b.open(export(b, fixture("lelann"), "html"), "0")
	b.press("p")
	b.search("polls")
	b.want("#position", "18 / 18")
	b.want("#play", "Play")
}
