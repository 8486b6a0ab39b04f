// Each colony is a pigment that absorbs light from warm paper.

vec4 shade(vec2 uv) {
    vec4 tones = texture(pixels, uv);
    vec4 density = 0.25 * tones + 2.9 * tones * tones * tones + 0.3 * smoothstep(0.36, 0.44, tones);
    vec3 absorbed = 1.9 * dot(density, vec4(1.0)) - 1.55 * mixture(tones, density);
    return vec4(vec3(0.957, 0.933, 0.878) * exp2(-1.3 * absorbed), 1.0);
}
