// The view's elements, before anything is known. It holds no text of a user's.

export const LAYOUT = `
<header>
  <span class="lamp" data-part="lamp"></span>
  <h1 data-part="title">rts</h1>
  <span class="status" data-part="status" role="status">connecting</span>
  <div class="tools">
    <select data-part="size" aria-label="Size on the screen">
      <option value="0">Fit</option>
      <option value="1">100%</option>
      <option value="4">400%</option>
    </select>
    <button data-part="save" aria-disabled="true">Save</button>
  </div>
  <progress data-part="progress" max="1" value="0" aria-label="Rendering"></progress>
</header>
<main>
  <div class="stage" data-part="stage">
    <div class="scroller" data-part="scroller">
      <div class="frame" data-part="frame" hidden>
        <canvas data-part="picture" tabindex="0" role="application" aria-label="The picture" aria-describedby="rts-keys"></canvas>
        <span class="marker" data-part="marker" hidden></span>
      </div>
    </div>
    <div role="status">
      <div class="picked" data-part="picked" hidden>
        <div class="value"><span class="swatch" data-part="swatch"></span><span data-part="color"></span></div>
        <p data-part="place"></p>
        <code data-part="source"></code>
        <button class="icon" data-part="unpick" aria-label="Close" title="Close">×</button>
      </div>
    </div>
  </div>
  <section class="errors" data-part="errors" tabindex="0" aria-label="Mistakes" aria-live="polite" hidden></section>
  <div class="warnings" data-part="warnings" hidden>
    <details>
      <summary data-part="summary"></summary>
      <section data-part="warning-list" tabindex="0" aria-label="Warnings"></section>
    </details>
    <button data-part="dismiss">Dismiss</button>
  </div>
</main>
<aside aria-label="Controls">
  <fieldset data-part="tuners" disabled>
    <section data-part="timeline" hidden>
      <div class="heading"><h2>Timeline</h2><button data-part="play">Play</button></div>
      <div class="row">
        <label for="rts-frame">frame</label>
        <span class="faint" data-part="clock"></span>
        <input id="rts-frame" data-part="scrubber" type="range" min="0" step="1" />
      </div>
    </section>
    <section data-part="parameters" hidden>
      <div class="heading"><h2>Parameters</h2></div>
      <div data-part="params"></div>
    </section>
    <section>
      <div class="heading"><h2>View</h2></div>
      <div class="row" data-part="method-row">
        <label for="rts-method">method</label>
        <button class="icon reset" data-part="reset-method" aria-label="Reset the method" title="Reset">↺</button>
        <select id="rts-method" data-part="method"></select>
      </div>
      <div class="row" data-part="camera-row">
        <span class="name">camera</span>
        <button class="icon reset" data-part="reset-camera" aria-label="Reset the camera" title="Reset">↺</button>
        <code data-part="camera"></code>
      </div>
      <p>Drag to orbit, with Shift to pan. Scroll to zoom. Click to see what is there.</p>
      <p id="rts-keys">With the keyboard: arrows, Shift and arrows, + and −, and Enter.</p>
    </section>
  </fieldset>
  <section data-part="printing" hidden>
    <div class="heading"><h2>Printed</h2></div>
    <pre data-part="printed" tabindex="0" role="group" aria-label="What the script printed"></pre>
  </section>
  <section class="keeping">
    <div class="heading"><h2>Copy</h2><span class="faint" data-part="copied" role="status"></span></div>
    <div class="buttons">
      <button data-part="copy-params" aria-disabled="true">Changed params</button>
      <button data-part="copy-camera" aria-disabled="true">Camera</button>
      <button data-part="copy-command" aria-disabled="true">Command</button>
    </div>
    <div class="buttons">
      <p>Changes are in the preview only.</p>
      <button data-part="reset-all" aria-disabled="true">Reset all</button>
    </div>
  </section>
</aside>`;
