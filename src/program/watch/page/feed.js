// Feeds the view from `rts watch`, as `socket.rs` describes. An address cannot climb above its root, so the view's path
// is right both here and in the browser.

/** @import { State } from "../../../preview/page/types.js" */
import { mount } from "../../../preview/page/view.js";

/** The wait between two tries to find the program, in milliseconds. */
const RETRY = 500;

/** @type {WebSocket} */
let socket;
let sent = 0;

const view = mount(document.body, (request) => {
  if (socket.readyState !== WebSocket.OPEN) return;
  socket.send(JSON.stringify(request));
  sent += 1;
});

/** A tab that nobody sees takes no pictures. */
async function untilVisible() {
  if (document.hidden) await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
}

function connect() {
  const own = new WebSocket(new URL("feed", location.href).href.replace(/^http/, "ws"));
  socket = own;
  sent = 0;
  let drawing = Promise.resolve();
  own.addEventListener("message", async ({ data }) => {
    if (data instanceof Blob) {
      // A browser refuses a picture that is too large for it, and the controls must go on working then.
      drawing = view.draw(data.slice(0, data.size, "image/png")).catch(reportError);
      return;
    }
    /** @type {{heard: number, state: State}} */
    const { heard, state } = JSON.parse(data);
    await drawing;
    if (own.readyState !== WebSocket.OPEN) return;
    document.title = `${state.title} – rts`;
    view.show(state, heard === sent);
    await untilVisible();
    own.send(JSON.stringify("drawn"));
  });
  own.addEventListener("close", () => {
    view.suspend("not connected; waiting for rts watch");
    setTimeout(connect, RETRY);
  });
}

connect();
