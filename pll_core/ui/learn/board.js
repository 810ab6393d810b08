const BUTTONS = { PageUp: ".st-key-step-back button", PageDown: ".st-key-step-next button" };

// A clicker sends these keys. A button's own shortcut would lose them to a slider that has the focus.
function step(event) {
  const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey);
  const button = plain && event.key in BUTTONS && document.querySelector(BUTTONS[event.key]);
  if (!button) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) button.click();
}

export default ({ data, parentElement }) => {
  parentElement.querySelector(".pll-board").innerHTML = data.html;
  addEventListener("keydown", (window.pllLessonKeys ??= step), { capture: true });
};
