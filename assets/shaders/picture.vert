#version 330
uniform vec4 area;  // left, top, right and bottom in clip space
in vec2 corner;
out vec2 picture_uv;

void main() {
    picture_uv = corner;
    gl_Position = vec4(corner.x < 0.5 ? area.x : area.z, corner.y < 0.5 ? area.y : area.w, 0.0, 1.0);
}
