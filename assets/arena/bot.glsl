// A bead of jelly in any outline. `pixels` holds the depth inside it, in radii, facing along x.
uniform vec2 facing;
uniform vec3 colour;
uniform float reach;  // half the picture's side, in radii

float depth(vec2 p) {
    vec2 own = vec2(dot(p, facing), p.y * facing.x - p.x * facing.y);
    return texture(pixels, own / reach * 0.5 + 0.5).r;
}

float height(vec2 p) {
    float below_top = 1.0 - clamp(depth(p) / 0.6, 0.0, 1.0);
    return 0.6 * sqrt(1.0 - below_top * below_top);
}

vec4 shade(vec2 uv) {
    vec2 p = (uv * 2.0 - 1.0) * reach, step = vec2(0.08, 0.0);
    float inside = depth(p) * zoom / (2.0 * reach * texel.x);  // in screen pixels

    vec2 slope = vec2(height(p + step) - height(p - step), height(p + step.yx) - height(p - step.yx));
    vec3 normal = normalize(vec3(-slope, 2.0 * step.x));
    float lit = max(dot(normal, vec3(-0.42, -0.56, 0.71)), 0.0);
    vec3 body = colour * (0.5 + 0.62 * lit) + 0.3 * pow(lit, 24.0);

    vec3 skin = mix(colour, vec3(1.0), 0.6);
    return vec4(mix(skin, body, clamp(inside - 0.5, 0.0, 1.0)), clamp(inside + 0.5, 0.0, 1.0));
}
