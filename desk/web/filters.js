// The form of a list's filters. Its fields are named as in the address.

import { desk } from "./api.js";
import { field, make, select, tick } from "./dom.js";
import { myName } from "./session.js";
import { reading } from "./verdict.js";
import { spoken } from "./words.js";

const TYPING_MILLISECONDS = 300;
const HOURS = [["12", "Last 12 hours"], ["24", "Last 24 hours"], ["72", "Last 3 days"], ["168", "Last week"], ["all", "At any time"]];
const MARKS = [["", "Any"], ["false", "Unmarked"], ["true", "Marked"], ["conflict", "Marks disagree"]];
const ORDERS = [["priority", "Priority"], ["newest", "Newest"], ["highest", "Highest first"], ["lowest", "Lowest first"], ["review_first", "Doubtful first"], ["file", "As they came"]];
const LEASTS = [["", "Any"], ["0.25", "25%"], ["0.5", "50%"], ["0.75", "75%"], ["0.9", "90%"]];
const FURTHER = ["verdict", "agent", "at_least", "needs_review", "copies"];

/**
 * `change` gets the fields' values, and whether the user is only typing on.
 * @type {(settings: Record<string, string>, change: (values: object, isTypingOn: boolean) => void) => HTMLFormElement}
 */
export function filtersForm(settings, change) {
  const choice = (label, name, choices) => field(label, select(name, choices, settings[name]));
  const flag = (label, name) => tick(label, { name, value: "true", checked: Boolean(settings[name]) });
  const people = [...new Set([myName(), ...desk.me.colleagues])].filter(Boolean);
  const further = make("div#further.fields", { hidden: !FURTHER.some((name) => settings[name]) },
    choice("Verdict", "verdict", [["", "Any"], ...desk.labels.map((label) => [label, reading(label)])]),
    choice("Measure", "agent", [["", "Risk"], ...desk.agents.map(({ name, scale }) => [name, spoken(scale)])]),
    choice("At least", "at_least", LEASTS), flag("Only doubtful ones", "needs_review"), flag("Every copy", "copies"));
  const more = make("button#more", { type: "button", ariaExpanded: String(!further.hidden) }, "More filters");
  more.onclick = () => (more.ariaExpanded = String(!(further.hidden = !further.hidden)));
  const own = make("form#filters", { role: "search", onsubmit: (event) => event.preventDefault() },
    make("div.fields", {},
      make("label.wide", {}, "Search", make("input", { name: "search", type: "search", dir: "auto", placeholder: "Words or a source", value: settings.search ?? "" })),
      choice("Came in", "hours", HOURS), choice("Mark", "marked", MARKS),
      choice("Assigned to", "assignee", [["", "Any"], ...people.map((name) => [name, name])]),
      choice("Order", "order", ORDERS), more),
    further);
  let [typing, wasTyping] = [0, false];
  own.oninput = own.onchange = ({ target, type }) => {
    const isTyping = target.type === "search";
    if (type !== (isTyping ? "input" : "change")) return;
    // A measure is chosen to be sorted by.
    if (target.name === "agent" && target.value && own.order.value === "priority") own.order.value = "highest";
    clearTimeout(typing);
    typing = setTimeout(() => {
      if (own.isConnected) change(Object.fromEntries(new FormData(own)), isTyping && wasTyping);
      wasTyping = isTyping;
    }, isTyping ? TYPING_MILLISECONDS : 0);
  };
  return own;
}
