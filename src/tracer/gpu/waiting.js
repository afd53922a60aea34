// The browser's side of `waiting_in_browser.rs`.

let wake = () => {};

/** @param {number} milliseconds @returns {Promise<void>} */
function nap(milliseconds) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    wake = () => {
      clearTimeout(timer);
      resolve();
    };
  });
}

/** A browser that cannot suspend WebAssembly is never asked to, but must be able to load it. */
export const suspend = "Suspending" in WebAssembly ? new /** @type {any} */ (WebAssembly).Suspending(nap) : nap;

export function resume() {
  wake();
}

/**
 * The pipeline that `Device::compile` makes.
 * @param {GPUDevice} device @param {string} code @param {GPUBufferBindingType[]} buffers
 */
export function precompile(device, code, buffers) {
  const heap = { texture: { sampleType: /** @type {const} */ ("uint") } };
  const resources = [...buffers.map((type) => ({ buffer: { type } })), heap];
  const entries = resources.map((resource, binding) => ({ ...resource, binding, visibility: GPUShaderStage.COMPUTE }));
  const layout = device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] });
  return device.createComputePipelineAsync({ layout, compute: { module: device.createShaderModule({ code }) } });
}
