// pixels: plant, fruit, meat and hazard in each cell.
// relief: height, hill shading and a displacement, several samples to a cell.
// meadow: a tile of the cover at which a leaf grows, its shade, the soil and the waves.
uniform sampler2D relief;
uniform sampler2D meadow;
uniform vec2 tiles;
uniform float day;
uniform float night;
uniform float crispness;  // of leaves, which blend into the ground from afar
uniform float boldness;
uniform float far;  // food that is too small to draw is a tint

const float COAST = 0.35;

// Cheaper than smoothstep, which counts on software OpenGL.
float rise(float value) {
    return clamp(value, 0.0, 1.0);
}

vec4 shade(vec2 uv) {
    vec4 land = texture(relief, uv);
    vec4 tile = texture(meadow, uv * tiles + land.ba);
    vec4 cell = texture(pixels, uv);
    float soil = tile.b - 0.5, height = land.r + 0.02 * soil, sharp = 2.5 * zoom;

    float depth = COAST - height;
    vec3 sea = mix(vec3(0.36, 0.74, 0.70), vec3(0.10, 0.50, 0.60), rise(depth * 7.0));
    sea = mix(sea, vec3(0.05, 0.28, 0.50), rise(depth * 4.5 - 0.55));
    sea += tile.a * (0.17 - 0.33 * depth);

    // Terraces, each with a shadow under its lip.
    float level = height * 10.0 - 5.5 + 0.2 * soil, past = fract(level);
    float lip = rise(past * 0.5 * zoom), terrace = floor(level) + lip;
    vec3 ground = mix(vec3(0.76, 0.69, 0.42), vec3(0.76, 0.57, 0.38), rise(terrace * 0.5 - 0.5));
    ground = mix(ground, vec3(0.76, 0.69, 0.58), rise(terrace * 0.5 - 1.5));
    ground = mix(ground, vec3(0.36, 0.62, 0.29), cell.r * (1.4 - 0.55 * cell.r));
    vec3 sand = mix(vec3(0.70, 0.62, 0.45), vec3(0.86, 0.79, 0.60), rise(-depth * 16.0 - 0.3));
    ground = mix(sand, ground, rise(terrace));
    ground *= land.g + 0.8 * soil - 0.2 * max(rise(past * 7.0 - 6.0), 1.0 - lip) * rise(level + 0.5);

    float ashore = rise(0.5 - depth * 1.5 * sharp);
    float grown = rise((cell.r - tile.r) * crispness + 0.3 * cell.r) * rise(tile.g * 2.2 + 0.3) * rise(12.0 - 12.0 * tile.r);
    vec3 leaf = mix(vec3(0.04, 0.22, 0.20), vec3(0.40, 0.73, 0.28), tile.g);
    leaf.r += 0.2 * rise(tile.g * 3.0 - 2.0);
    vec3 weed = sea * (0.55 + vec3(0.3, 0.75, 0.3) * tile.g) + vec3(0.0, 0.06, 0.0);
    vec3 colour = mix(mix(sea, weed, 0.75 * grown), mix(ground, leaf, grown * boldness), ashore);
    float surf = rise((0.022 + 0.03 * tile.a - depth) * sharp) + 0.4 * rise((0.006 - abs(depth - 0.075)) * sharp);
    colour = mix(colour, vec3(0.93, 0.98, 0.96), 0.8 * surf * (1.0 - ashore));
    colour += far * (cell.g * vec3(0.16, 0.07, -0.06) + cell.b * vec3(0.5, -0.3, -0.2));
    colour = mix(colour, vec3(0.5, 0.2, 0.58), cell.a * (0.3 + 0.6 * far));

    float dark = rise(abs(fract(uv.x - day + 0.25) - 0.5) * 5.0 - 0.95);
    dark *= night * dark * (3.0 - 2.0 * dark);
    vec3 moonlit = colour * vec3(0.28, 0.48, 0.66) + vec3(0.0, 0.02, 0.09);
    colour = mix(colour, moonlit, dark) + dark * (night - dark) * vec3(0.24, 0.02, -0.08);
    return vec4(colour, 1.0);
}
