// Each channel is a colony's hold on the ground. The wash is strongest just inside a border.
uniform vec3 colours[4];

vec4 shade(vec2 uv) {
    vec4 held = texture(pixels, uv);
    vec4 cover = smoothstep(0.47, 0.53, held) * (0.09 + 0.13 * (1.0 - smoothstep(0.5, 1.0, held)));
    float total = dot(cover, vec4(1.0));
    vec3 colour = mat4x3(colours[0], colours[1], colours[2], colours[3]) * cover;
    return vec4(colour / max(total, 1e-4), total);
}
