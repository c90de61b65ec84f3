// The panels that tell of the current position: the step, and a card for each process.

const MOST_CHIPS = 40;

function drawNow() {
  const step = steps[view.position];
  const lines = [];
  const add = (className, text) => lines.push(html("div", className, text));
  if (view.notice) add("notice", view.notice);
  if (!step) {
    add("", "Initial state");
    for (const start of opening) {
      for (const [tone, text] of start.remarks) add(tone, `${nameOf(start.process)} ${text}`);
    }
  } else if (isAtRest(view.position) && folds(step)) {
    const { status, waitsFor } = stateAt(view.selected, view.position);
    add("", `${processes[view.selected].fullName} ${waitsFor ? `waits ${waitsFor}` : `has ${status}`}`);
  } else {
    add(actionClass(step), `${step.number}. ${processes[step.process].fullName} ${step.text}`);
    lines.push(html("div", "line", ...step.remarks.map(([tone, text]) => html("span", tone, text))));
    // A remark has already told of a message that ends at its send.
    if (step.copies.length === 1 && step.copies[0].ended !== step.number) add("muted", fateSentence(step.copies[0]));
  }
  if (view.position === trace.finding) add("fault", trace.conclusion);
  if (view.position === lastStep && trace.repeats) add("loop", `The run goes on at step ${trace.loop + 1}.`);
  if (isAtRest(view.position)) add("loop", "Nothing more can happen.");
  byId("now").replaceChildren(html("div", "", ...lines));
}

// drawHeading shows what the trace is, and the explanation under its conclusion.
function drawHeading() {
  byId("title").textContent = trace.title;
  byId("setting").textContent = trace.setting;
  byId("conclusion").textContent = trace.conclusion;
  byId("why").hidden = !trace.conclusion;
  byId("reasons").replaceChildren(...trace.reasons.map(reasonLine));
  byId("reasons").hidden = trace.reasons.length === 0;
}

function reasonLine({ depth, text, place }) {
  const line = html("div", "reason", text);
  line.style.marginLeft = `${2 * depth}ch`;
  if (place) line.append("  ", placeButton(placeName(place), place));
  return line;
}

const placeName = place => `${place.file}:${place.line}`;

function placeButton(text, place, process) {
  return button("link", text, () => jump(() => {
    if (process !== undefined) select(process);
    openPlace(place);
  }));
}

// A card keeps its heading, so that the keyboard's focus can stay there.
const cards = processes.map((process, index) => {
  const choose = () => index === view.selected ? toggleUnfolded() : select(index);
  const name = button("process-name", process.fullName, choose);
  const status = html("span", "");
  const body = html("div", "");
  const element = html("div", "card", html("div", "line", name, status), body);
  // A drag that selects text is no click.
  element.addEventListener("click", () => getSelection().isCollapsed && choose());
  byId("processes").append(element);
  return { element, name, status, body, shown: [] };
});

const monitorCard = html("details", "card monitors", html("summary", "", "monitors"), html("div", ""));
if (monitorsAt(0)) byId("processes").append(monitorCard);
monitorCard.open = true;

function toggleUnfolded() {
  const card = cards[view.selected];
  const unfolded = card.element.classList.toggle("open");
  card.name.setAttribute("aria-expanded", unfolded);
}

// drawCards redraws the cards whose content has changed.
function drawCards() {
  const position = view.position;
  const queues = queuesAt(position);
  cards.forEach((card, process) => {
    const state = stateAt(process, position);
    const before = stateAt(process, position - 1);
    const queue = queues[process];
    const assigned = steps[position]?.process === process ? courseOf(steps[position]).assigned : undefined;
    const content = [state, before, assigned, queue.map(flight => flight.sent + chipNews(flight)).join()];
    card.element.classList.toggle("selected", process === view.selected);
    if (content.every((part, i) => part === card.shown[i])) return;
    card.shown = content;
    card.status.className = `status ${state.status} ${state.status === before.status ? "" : "changed"}`;
    card.status.textContent = `${state.status} ${state.waitsFor ?? ""}`.trim();
    card.body.replaceChildren(
      ...stateLines(process, state, before), ...assignedLines(assigned, state), ...queueLines(queue));
  });
  if (monitorsAt(position)) {
    monitorCard.lastChild.replaceWith(fieldLine("", monitorsAt(position), monitorsAt(position - 1)));
  }
}

// queuesAt lists the messages that wait for each process, with those that have just left its queues.
function queuesAt(position) {
  const queues = processes.map(() => []);
  for (const flight of trace.flights) {
    if (flight.sent > position) break;
    const wasQueued = flight.leaves !== flight.sent;
    if (!flight.leaves || wasQueued && flight.leaves >= position) queues[flight.to].push(flight);
  }
  return queues;
}

function stateLines(process, state, before) {
  const lines = [];
  if (state.failure) lines.push(html("div", "failure", state.failure));
  for (const part of ["public", "private"]) {
    if (!state[part]) continue;
    lines.push(fieldLine(html("span", "muted", part), state[part], before[part]));
    if (part === "public") lines.at(-1).classList.add("in-table");
  }
  for (const [depth, frame] of (state.stack ?? []).entries()) {
    const old = before.stack?.[depth];
    const call = frame.function ? `${frame.function}() ` : "";
    const title = placeButton(call + placeName(frame), frame, process);
    title.classList.add("frame");
    lines.push(fieldLine(title, frame.variables ?? [], old?.function === frame.function ? old.variables : []));
  }
  return lines;
}

// assignedLines shows the local variables that a step assigned, and that its process has not kept.
function assignedLines(assigned, state) {
  const kept = new Set((state.stack ?? []).flatMap(frame => frame.variables ?? []).map(String));
  const passing = (assigned ?? []).filter(variable => !kept.has(String(variable)));
  if (passing.length === 0) return [];
  const line = fieldLine(html("span", "muted", "assigned"), passing, []);
  line.classList.add("assigned");
  return [line];
}

// fieldLine shows pairs of a name and a value, and marks those that differ from the old ones.
function fieldLine(title, fields, oldFields) {
  const old = new Map(oldFields);
  return html("div", "line", title, ...fields.map(([name, value]) => {
    const changed = old.get(name) !== value;
    const field = html("span", changed ? "field changed" : "field", `${name} = ${value}`);
    if (changed && old.has(name)) field.title = `was ${old.get(name)}`;
    return field;
  }));
}

function chipNews(flight) {
  if (flight.leaves === view.position) return "gone";
  return flight.sent === view.position ? "changed" : "";
}

function queueLines(flights) {
  return [...Map.groupBy(flights, flight => flight.port)].map(([port, queue]) => {
    const chips = queue.slice(0, MOST_CHIPS).map(flight => {
      const chip = button(`chip ${flight.style} ${chipNews(flight)}`, flight.text, () => jumpTo(otherEnd(flight)));
      chip.title = `from ${nameOf(flight.from)}, ${journey(flight)}`;
      return chip;
    });
    if (queue.length > MOST_CHIPS) chips.push(`and ${queue.length - MOST_CHIPS} more`);
    return html("div", "line queue", html("span", "muted", `queue ${port}`), ...chips);
  });
}
