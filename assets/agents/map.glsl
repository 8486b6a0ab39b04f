// pixels: plant, fruit, meat and hazard in each cell.
// relief: height, hill shading, fine grain and coarse grain, several samples to a cell.
uniform sampler2D relief;
uniform float day;

const float COAST = 0.35;

float edge(float at, float value, float softness) {
    return clamp((value - at) / softness + 0.5, 0.0, 1.0);
}

// Two scattered numbers from -0.5 to 0.5 for each square.
vec2 scatter(vec2 square) {
    uvec2 seed = uvec2(square);
    uint word = seed.x * 0x9E3779B1u ^ seed.y * 0x85EBCA77u;
    word = (word ^ word >> 15) * 0x2C1B3C6Du;
    return vec2(ivec2(word >> 24, word >> 16 & 255u)) / 255.0 - 0.5;
}

// A round speck in a cell, whose area shows the amount. Far away it fades to a tint.
float speck(vec2 offset, float amount, float size) {
    float radius = size * sqrt(amount);
    return clamp((radius - length(offset)) * zoom + 0.5, 0.0, min(radius * zoom, 1.0));
}

vec4 shade(vec2 uv) {
    vec4 land = texture(relief, uv);
    float height = land.r, grain = land.b - 0.5;
    vec4 near = texture(pixels, uv + texel * vec2(0.4 * grain, land.a - 0.5));
    float soft = max(0.5 / zoom, 0.008);
    float growth = near.r + 0.3 * grain;
    float cover = 0.7 * smoothstep(0.05, 0.95, growth) + 0.3 * edge(0.55, growth, 2.0 * soft + 0.02);

    vec3 sea = mix(vec3(0.055, 0.16, 0.31), vec3(0.15, 0.42, 0.58), smoothstep(-0.04, 0.3, height));
    sea = mix(sea, sea * vec3(0.75, 1.22, 0.86) + vec3(0.0, 0.035, 0.01), cover);
    sea += 0.16 * edge(0.315, height, 0.05) + 0.03 * edge(0.1, height, soft * 0.5);

    float upland = smoothstep(0.6, 0.95, height);
    vec3 bare = mix(vec3(0.62, 0.54, 0.35), vec3(0.50, 0.45, 0.37), upland);
    vec3 lush = mix(vec3(0.33, 0.55, 0.25), vec3(0.22, 0.39, 0.27), upland);
    vec3 ground = mix(bare, lush, cover);
    ground = mix(ground, vec3(0.78, 0.80, 0.78), 0.45 * edge(0.955, height + 0.06 * grain, 0.05));
    vec3 sand = mix(vec3(0.84, 0.77, 0.56), vec3(0.72, 0.74, 0.48), cover);
    ground = mix(sand, ground, edge(0.535, height + 0.03 * grain, 0.03));
    ground *= 0.55 + 0.9 * land.g;
    vec3 colour = mix(sea * (0.85 + 0.3 * land.g), ground, edge(COAST, height, soft));
    colour = mix(colour, vec3(0.6, 0.2, 0.62), 0.75 * smoothstep(0.03, 0.9, near.a));

    vec2 place = uv / texel, cell = floor(place);
    vec4 here = texelFetch(pixels, ivec2(cell), 0);
    vec2 tuft = (fract(4.0 * place) - 0.5 - 0.5 * scatter(floor(4.0 * place))) / 4.0;
    colour *= 1.0 - speck(tuft, near.r * near.r, 0.045) * smoothstep(30.0, 60.0, zoom) * vec3(0.3, 0.13, 0.26);
    vec2 jitter = 0.56 * scatter(cell);
    vec2 inside = place - cell - 0.5;
    colour = mix(colour, vec3(0.98, 0.80, 0.26), 0.9 * speck(inside - jitter, here.g, 0.085));
    colour = mix(colour, vec3(0.80, 0.19, 0.20), 0.9 * speck(inside + 0.8 * jitter, here.b, 0.2));

    float light = clamp(0.6 + sin(6.2831853 * (uv.x - day)), 0.0, 1.0);
    float dusk = 4.0 * light * (1.0 - light);
    colour *= mix(vec3(0.50, 0.58, 0.80), vec3(1.0), light) + dusk * vec3(0.13, 0.02, -0.06);
    float flash = step(0.95, here.a) * clamp(1.0 - 2.0 * length(inside), 0.0, 1.0);
    return vec4(colour + flash * vec3(1.3, 1.1, 1.5), 1.0);
}
