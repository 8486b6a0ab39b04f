// The trail is read as a height, and lit from the upper left.

float height(vec4 tones) {
    return max(max(tones.r, tones.g), max(tones.b, tones.a));
}

vec4 shade(vec2 uv) {
    vec4 nearer = texture(pixels, uv - 0.45 * texel);
    vec4 further = texture(pixels, uv + 0.45 * texel);
    vec4 tones = 0.5 * (nearer + further);
    float level = height(tones);
    float slope = height(further) - height(nearer);

    vec4 share = tones * tones;
    share *= share;
    vec3 hue = mixture(tones, share);
    hue /= dot(share, vec4(1.0)) + 1e-9;

    float edge = 0.02 + 0.08 / max(zoom, 1.0);
    float sheath = smoothstep(0.2 - edge, 0.2 + edge, level);
    float tube = smoothstep(0.42 - edge, 0.42 + edge, level);
    float light = clamp(0.72 + 2.4 * slope, 0.25, 1.25);
    float core = smoothstep(0.6, 0.95, level);

    vec3 colour = vec3(0.027, 0.031, 0.051) + hue * (0.42 * level + 0.07 * sheath);
    colour = mix(colour, hue * light * (0.6 + 0.65 * level), tube);
    colour += tube * (0.42 * core + 0.3 * smoothstep(0.08, 0.3, slope) * level);
    return vec4(colour, 1.0);
}
