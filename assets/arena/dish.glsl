uniform float reach;  // half the picture's side, in dish radii

vec4 shade(vec2 uv) {
    vec2 p = (uv * 2.0 - 1.0) * reach;
    float r = length(p);
    float pixel = 2.0 * reach / zoom;

    vec3 medium = mix(vec3(0.045, 0.105, 0.135), vec3(0.020, 0.048, 0.078), r * r);
    float meniscus = max(r - 0.93, 0.0) / 0.07;
    medium += vec3(0.02, 0.05, 0.07) * meniscus * meniscus * meniscus;

    // The wall catches the lamp on two opposite sides, and most along its edges.
    float facing = dot(p, vec2(-0.6, -0.8)) / max(r, 0.5);
    float glint = facing * facing * facing * facing;
    float across = (r - 1.013) / 0.010;
    vec3 glass = vec3(0.36, 0.52, 0.62) * (0.3 + 0.7 * glint) * (0.55 + 0.6 * min(across * across, 1.0));

    vec3 colour = mix(medium, glass, clamp((r - 1.003) / pixel + 0.5, 0.0, 1.0));
    return vec4(colour, clamp((1.023 - r) / pixel + 0.5, 0.0, 1.0));
}
