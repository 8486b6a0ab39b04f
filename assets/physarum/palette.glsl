// A colony's colour runs from `faint` to `colours` as its trail grows.
uniform vec3 colours[4];
uniform vec3 faint[4];

vec3 mixture(vec4 tones, vec4 amounts) {
    vec4 strong = amounts * smoothstep(0.35, 0.85, tones);
    return mat4x3(colours[0], colours[1], colours[2], colours[3]) * strong
         + mat4x3(faint[0], faint[1], faint[2], faint[3]) * (amounts - strong);
}

