// Telling the user what happened outside the part that they are looking at.

/** For screen readers: what the others see change. */
function announce(text) {
  document.getElementById("announcer").textContent = text;
}

let toastTimer;

function toast(text) {
  const node = document.getElementById("toast");
  // Only a popover that is opened later stands in front of a modal dialog.
  if (document.querySelector("dialog[open]") && node.parentNode.togglePopover) {
    node.parentNode.popover = "manual";
    for (const isOpen of [false, true]) node.parentNode.togglePopover(isOpen);
  }
  node.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(node), 5000);
}

const brokenStreams = new Set();

function markBroken(stream, isBroken) {
  if (isBroken) brokenStreams.add(stream);
  else brokenStreams.delete(stream);
  setText(document.getElementById("connection"), brokenStreams.size ? t("Reconnecting…") : "");
}
