// Each colony is a pigment that absorbs light from warm paper. A wash dries darkest at its edge.

vec4 shade(vec2 uv) {
    vec4 tones = tones_at(uv);
    float level = highest(tones), sharp = sharpness(level);
    float into_wash = (level - 0.2) * sharp, into_stroke = (level - 0.4) * sharp;
    float wash = unit(into_wash + 0.5) * (0.2 + 0.5 * closeness * unit(1.5 - 0.4 * into_wash));
    float stroke = unit(into_stroke + 0.5) * (0.6 + closeness * unit(1.5 - 0.3 * into_stroke));
    vec4 density = tones * (0.15 + wash + stroke + (2.8 - 2.0 * closeness) * tones * tones);
    vec3 absorbed = 1.9 * dot(density, vec4(1.0)) - 1.55 * mixture(tones, density);
    return vec4(vec3(0.957, 0.933, 0.878) * exp2(-1.3 * absorbed), 1.0);
}
