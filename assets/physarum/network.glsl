// Each colony glows in its own colour, and the strongest routes burn towards white. Close up the
// glow falls into terraces, each with a bright lip.

vec4 shade(vec2 uv) {
    vec4 tones = max(tones_at(uv) * 1.065 - 0.065, 0.0);
    vec4 energy = tones * tones;
    vec4 heat = energy * energy;
    vec3 light = mixture(tones, 0.2 * tones + 1.45 * energy);
    light = light * (0.55 + 0.75 * light) + 1.1 * dot(heat, heat);

    float height = 7.0 * highest(tones);
    float lip = unit(1.2 - abs(fract(height + 0.5) - 0.5) * sharpness(height));
    light *= 1.0 + closeness * (lip - 0.35);
    return vec4(GROUND + light * inversesqrt(1.0 + 0.7 * light * light), 1.0);
}
