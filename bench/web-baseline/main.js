// The least that a web-runtime studio does for each scene, on the libraries that such studios use.
// It has no Node process, database or editor, so a real one starts later and holds more memory.
// @ts-ignore: esbuild gathers style sheets, which have no types.
import "@xterm/xterm/css/xterm.css";
// @ts-ignore
import "@vue-flow/core/dist/style.css";
// @ts-ignore
import "@vue-flow/core/dist/theme-default.css";
import { createApp, h, onMounted, onUpdated, ref } from "vue";

const query = new URLSearchParams(location.search);

/** @typedef {() => import("vue").VNode | import("vue").VNode[]} Scene */

/** @returns {Promise<Scene>} */
async function idle() {
  return () => h("section", [h("h2", "Compare"), h("p", "Pick agents and ask a question"), h("textarea")]);
}

/** @returns {Promise<Scene>} */
async function stream() {
  const [{ default: MarkdownIt }, { default: hljs }] = await Promise.all([
    import("markdown-it"),
    import("highlight.js/lib/common"),
  ]);
  const markdown = new MarkdownIt({
    /** @type {(code: string, language: string) => string} */
    highlight: (code, language) => (hljs.getLanguage(language) ? hljs.highlight(code, { language }).value : ""),
  });
  // Finished blocks keep their DOM; only the growing one is parsed again, at most every 50 ms.
  const Block = {
    props: ["text"],
    /** @param {{ text: string }} props */
    setup: (props) => () => h("div", { innerHTML: markdown.render(props.text) }),
  };
  const Column = {
    props: ["model"],
    /** @param {{ model: string }} props */
    setup(props) {
      const blocks = ref(/** @type {string[]} */ ([]));
      const element = ref();
      onUpdated(() => (element.value.scrollTop = element.value.scrollHeight));
      onMounted(async () => {
        const request = { model: props.model, stream: true, messages: [{ role: "user", content: "go" }] };
        const response = await fetch(`${query.get("server")}/v1/chat/completions`, {
          method: "POST",
          body: JSON.stringify(request),
        });
        if (!response.body) throw new Error("the model server sent no body");
        let text = "";
        let pending = "";
        const show = () => (blocks.value = text.split(/(?<=\n\n)/));
        const timer = setInterval(show, 50);
        for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
          const events = (pending + chunk).split("\n\n");
          pending = events.pop() ?? "";
          for (const event of events) {
            if (event !== "data: [DONE]") text += JSON.parse(event.slice(6)).choices[0].delta.content ?? "";
          }
        }
        clearInterval(timer);
        show();
      });
      return () => h("section", { ref: element }, blocks.value.map((text, key) => h(Block, { text, key })));
    },
  };
  return () => query.getAll("model").map((model) => h(Column, { model }));
}

/** @returns {Promise<Scene>} */
async function terminal() {
  const [{ Terminal }, { FitAddon }] = await Promise.all([import("@xterm/xterm"), import("@xterm/addon-fit")]);
  /** @param {HTMLElement} element */
  async function attach(element) {
    const [screen, fitter] = [new Terminal({ scrollback: 10_000 }), new FitAddon()];
    screen.loadAddon(fitter);
    screen.open(element);
    fitter.fit();
    screen.onData((typed) => fetch("/pty", { method: "POST", body: typed }));
    let unparsed = 0;
    for await (const output of (await fetch("/pty")).body ?? []) {
      // xterm.js discards what it is too far behind with, so it may catch up every few megabytes.
      unparsed += output.length;
      if (unparsed < 4 << 20) screen.write(output);
      else unparsed = await new Promise((resume) => screen.write(output, () => resume(0)));
    }
  }
  return () => h("div", { onVnodeMounted: (node) => void attach(/** @type {HTMLElement} */ (node.el)) });
}

/** @returns {Promise<Scene>} */
async function graph() {
  const { VueFlow } = await import("@vue-flow/core");
  const [count, frames] = [Number(query.get("nodes")), Number(query.get("frames"))];
  // The lattice of Plenum's own benchmark, 32 nodes across.
  const nodes = [];
  const edges = [];
  for (let from = 0; from < count; from++) {
    const position = { x: 190 * (from % 32), y: 130 * Math.trunc(from / 32) };
    nodes.push({ id: String(from), label: `agent ${from}`, position });
    for (const to of [from + 1, from + 32, from + 33]) {
      edges.push({ id: `${from}-${to}`, source: String(from), target: String(to % count) });
    }
  }
  /** @param {import("@vue-flow/core").VueFlowStore} flow */
  async function sweep(flow) {
    await new Promise((resume) => setTimeout(resume, 4 * count));
    await fetch("/mark");
    for (let step = 0; step < frames; step++) {
      void flow.setViewport({ x: step, y: 0, zoom: 0.19 + (0.02 * step) / frames });
      await new Promise((resume) => requestAnimationFrame(resume));
    }
    await fetch("/mark");
  }
  const props = { nodes, edges, minZoom: 0.05, onPaneReady: sweep };
  return () => h(VueFlow, props);
}

const scenes = new Map(Object.entries({ stream, terminal, graph }));
const scene = await (scenes.get(query.get("scene") ?? "") ?? idle)();
const panels = ["Agents", "Chat", "Compare", "Mesh", "Workflows", "Skills", "Tasks", "Terminal"];
createApp(() => [h("nav", panels.map((name) => h("div", name))), h("main", scene())]).mount("#app");
