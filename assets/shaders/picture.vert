#version 330
uniform vec4 area;  // left, top, width and height in clip space
in vec2 corner;
out vec2 picture_uv;

void main() {
    picture_uv = corner;
    gl_Position = vec4(area.xy + corner * area.zw, 0.0, 1.0);
}
