#version 330
in vec2 offset;
flat in vec4 tint;
flat in vec2 sizes;
out vec4 fragment;

void main() {
    float outside = length(vec2(max(abs(offset.x) - sizes.x, 0.0), offset.y)) - sizes.y;
    fragment = vec4(tint.rgb, tint.a * clamp(0.5 - outside, 0.0, 1.0));
}
