#version 330
uniform vec4 area;  // left, top, right and bottom in clip space
in vec2 corner;
out vec2 picture_uv;

void main() {
    picture_uv = corner;
    gl_Position = vec4(area.xy * (1.0 - corner) + area.zw * corner, 0.0, 1.0);
}
