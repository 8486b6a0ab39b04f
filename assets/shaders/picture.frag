#version 330
uniform sampler2D pixels;
uniform vec2 texel;
uniform float zoom;
in vec2 picture_uv;
out vec4 picture_fragment;

INSERT

void main() {
    picture_fragment = shade(picture_uv);
}
