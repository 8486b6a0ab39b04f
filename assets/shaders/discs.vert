#version 330
uniform vec3 camera;  // the view's left and top, and pixels in a world unit
uniform vec2 screen;
uniform float least;
uniform float outline;
in vec4 place;  // x, y, radius, heading
in vec2 form;   // opening, hollow
in vec4 colour;
out vec2 offset;
flat out vec4 tint;
flat out vec4 wedge;  // the heading's direction, and the opening's
flat out vec3 sizes;  // radius, inner radius, opening

void main() {
    vec2 corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) * 2.0 - 1.0;
    float radius = max(place.z * camera.z, least);
    float fringe = 0.5 * outline + 0.75;
    tint = colour;
    wedge = vec4(cos(place.w), sin(place.w), cos(form.x), sin(form.x));
    sizes = vec3(radius, form.y > 0.0 ? min(form.y * radius, radius - 1.0) : -1e6, form.x);

    // Less than half a disc fits a smaller box, turned to lie behind the opening.
    vec2 box = vec2(-wedge.z * max(sizes.y, 0.0) - fringe, radius * wedge.w + fringe);
    vec2 local = vec2(corner.x < 0.0 ? box.x : radius + fringe, corner.y * box.y);
    vec2 turned = -local.x * wedge.xy + local.y * vec2(wedge.y, -wedge.x);
    offset = wedge.z < 0.0 && wedge.w >= 0.0 ? turned : corner * (radius + fringe);

    vec2 pixel = (place.xy - camera.xy) * camera.z + offset;
    gl_Position = vec4((pixel / screen * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
