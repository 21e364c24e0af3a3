// Puts the sections on the page.

/**
 * Draws it anew, and returns its element.
 * @param {Section} section
 */
function drawSection(section) {
  const node = d3.select(`#${section.id}`).node();
  const body = element("div");
  node.replaceChildren(element(section === sections[0] ? "h1" : "h2", section.title), body);
  section.draw(body);
  return node;
}

function start() {
  const shown =
    data.comparison || data.timeline.end ? sections : sections.slice(0, data.ranks ? 2 : 1);
  document.title = `${data.run.title} – Gleipnir`;
  d3.select("footer")
    .insert("p", "details")
    .text(
      `Made by Gleipnir ${data.run.version}. Misses are simulated: ` +
        `${data.caches.map(cache => `--${cache.name}=${cache.geometry}`).join(" ")}`,
    );
  for (const section of shown) {
    d3.select("nav").append("a").attr("href", `#${section.id}`).text(section.label);
    d3.select("main").append("section").attr("id", section.id);
    drawSection(section);
  }
  if (!shown.some(section => section.followsLevel)) return;
  d3.select("#level")
    .node()
    .append(
      chooser(
        "Cache",
        levels.map(level => level.name),
        index => {
          chosen.level = levels[index];
          shown.filter(section => section.followsLevel).forEach(drawSection);
        },
        levels.indexOf(chosen.level),
      ),
    );
}

start();
