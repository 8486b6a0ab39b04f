#version 330
uniform vec3 camera;  // the view's left and top, and pixels in a world unit
uniform vec2 screen;
uniform float least;
in vec4 place;  // start and end
in vec2 form;   // width
in vec4 colour;
out vec2 offset;
flat out vec4 tint;
flat out vec2 sizes;  // half the length and half the width

void main() {
    vec2 corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) * 2.0 - 1.0;
    vec2 span = (place.zw - place.xy) * camera.z;
    vec2 along = length(span) > 1e-6 ? normalize(span) : vec2(1.0, 0.0);
    sizes = 0.5 * vec2(length(span), max(form.x * camera.z, least));
    offset = corner * (vec2(sizes.x, 0.0) + sizes.y + 0.75);
    tint = colour;
    vec2 middle = (0.5 * (place.xy + place.zw) - camera.xy) * camera.z;
    vec2 pixel = middle + offset.x * along + offset.y * vec2(-along.y, along.x);
    gl_Position = vec4((pixel / screen * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
