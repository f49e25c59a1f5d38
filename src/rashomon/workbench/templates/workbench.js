
// The server answers each change with the whole page. This swaps it in and keeps the reader's place.

const statusBar = document.getElementById("status");
const matches = document.getElementById("matches");

async function post(action, body) {
  const response = await fetch(action, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    referrerPolicy: "same-origin", // under the page's own policy a browser may blank the Origin, which the server checks
  }).catch(() => {
    throw new Error("The workbench has stopped, and this change was not saved. Start rashomon serve again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// One request at a time: a second click would act on a page that is about to change.
async function send(action, body, show) {
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  try {
    show(await post(action, body));
  } catch (error) {
    complain(error.message);
  } finally {
    document.body.ariaBusy = "false";
  }
}

function complain(message) {
  panel.close();
  statusBar.replaceChildren(Object.assign(document.createElement("p"), { className: "against", textContent: message }));
}

function swap(page) {
  for (const selector of ["main", "#status"]) {
    document.querySelector(selector).replaceChildren(...page.querySelector(selector).childNodes);
  }
  document.title = page.title;
}

function showAnswer(page) {
  swap(page);
  matches.replaceChildren();
  reveal(document.getElementById("question"));
  scrollTo(0, 0);
}

// Returns a function that finds, on the next page, what stands for a control or a section of this one.
function successor(element) {
  const holder = element.closest("[id]");
  const twin = (other) => ["href", "data-body"].every((name) => other.getAttribute(name) === element.getAttribute(name));
  return () => {
    const next = document.getElementById(holder.id);
    return holder === element ? next : [...(next?.querySelectorAll("a, button") ?? [])].find(twin);
  };
}

function showChange(page) {
  panel.close();
  const focused = document.querySelector("main :focus");
  const landmarks = [...document.querySelectorAll("main > [id]:not(#each), .account")];
  const onScreen = [...(focused ? [focused] : []), ...landmarks]
    .map((element) => ({ find: successor(element), box: element.getBoundingClientRect() }))
    .filter(({ box }) => box.bottom > 0 && box.top < innerHeight);
  for (const fold of document.querySelectorAll("main details[id]")) {
    page.getElementById(fold.id)?.toggleAttribute("open", fold.open);
  }
  const findFocused = focused && successor(focused);
  swap(page);

  const place = onScreen.find(({ find }) => find());
  if (place) scrollBy(0, place.find().getBoundingClientRect().top - place.box.top);
  (findFocused?.() ?? statusBar.querySelector("button"))?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  if (event.target.id === "dismiss") return statusBar.replaceChildren();
  const button = event.target.closest("button[data-post]");
  if (!button || button.ariaDisabled === "true") return;
  const body = JSON.parse(button.dataset.body);
  if (button.dataset.post !== "ask") return send(button.dataset.post, body, showChange);
  send("ask", { ...body, event: document.querySelector("#search select").value }, showAnswer);
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target));
  if (event.target.id === "search") {
    send("search", { name: fields.name }, (page) => matches.replaceChildren(...page.body.children));
  } else if (fields.first === fields.second) {
    complain("Choose two different identities to join.");
  } else {
    send("decide", { do: "join", ...fields }, showChange);
  }
});
