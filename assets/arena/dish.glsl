// A glass dish. `pixels` holds the light in its medium, and spans the picture.
uniform float reach;  // half the picture's side, in dish radii

vec4 shade(vec2 uv) {
    vec2 p = (uv * 2.0 - 1.0) * reach;
    float r = length(p), sharpness = zoom / (2.0 * reach * texel.x);

    // The wall catches the lamp on two opposite sides, and most along its edges.
    float facing = dot(p, vec2(-0.6, -0.8)), across = min(abs(r - 1.014) / 0.011, 1.0);
    facing *= facing;
    across *= across;
    vec3 glass = vec3(0.5, 0.74, 0.9) * (0.36 + 0.64 * facing * facing) * (0.3 + 0.7 * across * across);

    vec3 colour = texture(pixels, uv).rgb + glass * clamp((r - 1.003) * sharpness + 0.5, 0.0, 1.0);
    return vec4(colour, clamp((1.025 - r) * sharpness + 0.5, 0.0, 1.0));
}
