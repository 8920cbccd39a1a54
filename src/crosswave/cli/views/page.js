const filter = document.getElementById("filter");
const files = Array.from(document.querySelectorAll(".file"), (element) => ({
  element,
  text: `${element.dataset.path} ${element.textContent}`.toLowerCase(),
}));
// Opening every folder of a large tree at each key would make typing slow.
const MOST_TO_OPEN = 200;

filter.parentElement.hidden = false;
filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(" ").filter(Boolean);
  let shown = 0;
  for (const { element, text } of files) {
    element.hidden = !words.every((word) => text.includes(word));
    shown += !element.hidden;
  }
  for (const folder of document.querySelectorAll(".folder")) {
    folder.hidden = !folder.querySelector(".file:not([hidden])");
    folder.open = words.length > 0 && shown <= MOST_TO_OPEN;
  }
  document.getElementById("matches").value = words.length ? `${shown} of ${files.length}` : "";
});
