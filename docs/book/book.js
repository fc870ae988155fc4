// A tap shows a figure at its full size, in a box that scrolls. Another tap, or Escape, closes it.
function enlarge(image) {
  const box = document.createElement("dialog");
  box.className = "enlarged";
  box.append(Object.assign(new Image(), { src: image.src, alt: image.alt }));
  box.onclick = () => box.close();
  box.onclose = () => box.remove();
  document.body.append(box);
  box.showModal();
}

// A formula that is cut off can look complete, so mark it until its end is in view.
function markIfCutOff(formula) {
  const hidden = formula.scrollWidth - formula.clientWidth - formula.scrollLeft;
  formula.classList.toggle("cut-off", hidden > 3);
}

// A search result's excerpt would otherwise hold each formula three times, once as TeX.
function keepTexOutOfExcerpts() {
  const toText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => toText(html.replace(/<math\b.*?<\/math>/gs, ""), anchor);
}

document.addEventListener("DOMContentLoaded", () => {
  for (const image of document.querySelectorAll("article img")) {
    image.tabIndex = 0;
    image.onclick = () => enlarge(image);
    image.onkeydown = (event) => event.key === "Enter" && enlarge(image);
  }
  for (const formula of document.querySelectorAll(".katex-display .katex-html")) {
    const mark = () => markIfCutOff(formula);
    formula.onscroll = mark;
    new ResizeObserver(mark).observe(formula);
    document.fonts.ready.then(mark);
  }
  if (typeof Search !== "undefined") keepTexOutOfExcerpts();
});
