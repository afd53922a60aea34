// What every shader has round its recorded body.

// The scene's numbers, in the order in which the body reads them.
@group(0) @binding(0) var<uniform> numbers: array<vec4u, 4096>;
// These two have a record for each invocation.
@group(0) @binding(1) var<storage, read> inputs: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> outputs: array<vec4u>;
// Each invocation's own lists, interleaved with those of the others.
@group(0) @binding(3) var<storage, read_write> scratch: array<vec4u>;
// The faults of all the invocations, and how much they have counted.
@group(0) @binding(4) var<storage, read_write> status: array<atomic<u32>, 4>;
// The scene's tables, row after row. WebGPU allows a texture eight times the size of a buffer, and Mesa's software adapter
// reads one for all its lanes at once.
@group(0) @binding(5) var tables: texture_2d<u32>;

fn heap(address: u32) -> vec4u {
    return textureLoad(tables, vec2u(address % HEAP_WIDTH, address / HEAP_WIDTH), 0);
}

var<private> stack: array<vec2u, STACK>;

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let v0 = false;
    let v1 = true;
    let v2 = bitcast<f32>(numbers[0].x);
    let invocations = groups.x * GROUP;
    var height = 0u;
    var faults = 0u;
    var counted = 0u;
    // Each turn of any loop takes one, so that no invocation outlasts the driver's patience.
    var fuel = FUEL;

BODY
    // Mesa's software adapter ends every loop after one turn, once a budget of its own is spent. This one takes two.
    var turns = 0u;
    loop {
        turns += 1u;
        if turns > min(invocations, 1u) { break; }
    }
    if fuel <= 0 || turns < 2u { faults |= OUT_OF_FUEL; }
    if faults != 0u { atomicOr(&status[0], faults); }
    atomicAdd(&status[1], counted);
}
