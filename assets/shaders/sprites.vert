#version 330
uniform vec3 camera;  // the view's left and top, and pixels in a world unit
uniform vec2 screen;
in vec4 place;  // x, y, radius, heading
in vec2 form;   // aspect, image
in vec4 colour;
out vec2 uv;
flat out float image;
flat out vec4 tint;

void main() {
    uv = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1);
    image = form.y;
    tint = colour;
    vec2 local = (2.0 * uv - 1.0) * vec2(1.0, form.x) * place.z;
    vec2 along = vec2(cos(place.w), sin(place.w));
    vec2 pixel = (place.xy - camera.xy + local.x * along + local.y * vec2(-along.y, along.x)) * camera.z;
    gl_Position = vec4((pixel / screen * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
