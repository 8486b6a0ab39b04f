// Each colony glows in its own colour, and the strongest routes burn towards white.

vec4 shade(vec2 uv) {
    vec4 tones = texture(pixels, uv);
    vec4 energy = tones * tones;
    vec4 heat = energy * energy;
    vec3 light = mixture(tones, 0.14 * tones + 1.5 * energy);
    light = light * (0.55 + 0.75 * light) + 1.1 * dot(heat, heat);
    return vec4(vec3(0.027, 0.031, 0.051) + light * inversesqrt(1.0 + 0.7 * light * light), 1.0);
}
