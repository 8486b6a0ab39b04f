// Each channel is a colony's hold on the ground. A border is a line in the colour of each side,
// with a glow that fades inwards.
uniform mat4 colours;

vec4 shade(vec2 uv) {
    vec4 held = texture(pixels, uv);
    float hold = max(max(held.r, held.g), max(held.b, held.a));
    float inside = (hold - 0.54) / (fwidth(hold) + 1e-6);
    float glow = clamp((0.85 - hold) * 3.2, 0.0, 1.0);
    float cover = clamp(inside + 0.5, 0.0, 1.0) * (0.3 * glow * glow + 0.55 * clamp(2.2 - inside, 0.0, 1.0));
    return vec4((colours * step(hold, held)).rgb, cover);
}
