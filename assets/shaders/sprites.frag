#version 330
uniform sampler2DArray sheet;  // premultiplied, as the result is
in vec2 uv;
flat in float image;
flat in vec4 tint;
out vec4 fragment;

void main() {
    vec4 paint = texture(sheet, vec3(uv, image));
    vec3 light = 2.0 * paint.rgb - paint.a;
    fragment = tint.a * vec4(tint.rgb * (paint.a - abs(light)) + max(light, 0.0), paint.a);
}
