// A colony's colour runs from `faint` to `colours` as its trail grows. Software OpenGL pays for
// every line, so look.py defines names that let the compiler drop what this view does not use.
uniform mat4 colours, faint;
#if SETTLED
const float closeness = float(CLOSE);
#else
uniform float closeness;  // 1 where the agents are drawn, and the trail makes way for them
#endif
const vec3 GROUND = vec3(0.027, 0.031, 0.051);

vec4 tones_at(vec2 uv) {
    return texture(pixels, uv) * COLONIES;
}

float highest(vec4 tones) {
    return max(max(tones.r, tones.g), max(tones.b, tones.a));
}

float unit(float value) {
    return clamp(value, 0.0, 1.0);
}

// Pixels in one unit of a level, so that a contour is equally sharp at any zoom.
float sharpness(float level) {
    return inversesqrt(dFdx(level) * dFdx(level) + dFdy(level) * dFdy(level) + 1e-12);
}

vec3 mixture(vec4 tones, vec4 amounts) {
#if FAINT_HUE
    vec4 weak = amounts * (1.0 - smoothstep(0.35, 0.85, tones));
    return (colours * (amounts - weak) + faint * weak).rgb;
#else
    return (colours * amounts).rgb;
#endif
}

