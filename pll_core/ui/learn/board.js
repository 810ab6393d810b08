const BUTTONS = { PageUp: ".st-key-step-back button", PageDown: ".st-key-step-next button" };
// In milliseconds. A click at the moment when a slide is drawn would still send the old address.
const ADDRESS_DELAY = 100;
// Streamlit merges the clicks that come during a run, so each waits for the answer to the one before.
const presses = (window.pllLessonPresses ??= []);

function clickFirst() {
  if (presses.length) document.querySelector(presses[0])?.click();
}

function clickNext() {
  presses.shift();
  clickFirst();
}

// A clicker sends these keys. A button's own shortcut would lose them to a slider that has the focus.
function step(event) {
  const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey);
  const button = plain && event.key in BUTTONS && document.querySelector(BUTTONS[event.key]);
  if (!button) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat && presses.push(BUTTONS[event.key]) === 1) clickFirst();
}

export default ({ data, parentElement }) => {
  parentElement.querySelector(".pll-board").innerHTML = data.html;
  addEventListener("keydown", (window.pllLessonKeys ??= step), { capture: true });
  if (data.run !== window.pllLessonRun) {
    window.pllLessonRun = data.run;
    if (presses.length) setTimeout(clickNext, ADDRESS_DELAY);
  }
  return () => presses.splice(0);
};
