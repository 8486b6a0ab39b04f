// `pixels` holds light, and in alpha how thickly living cells lie.
uniform vec3 ground;
uniform float skin;  // how strongly membranes show
uniform float edge;

vec4 shade(vec2 uv) {
    vec4 here = texture(pixels, uv);

    // A membrane is a contour of the living cells, and shines by the light that falls on it.
    float inside = skin * clamp((here.a - edge) / (fwidth(here.a) + 1e-4) + 0.5, 0.0, 1.0);
    float rim = max(1.0 - (here.a - edge) * 1.8, 0.0);
    vec3 light = here.rgb * (1.0 + inside * (7.0 * rim * rim * rim - 0.25));

    // Noise of one level hides the steps in a dark gradient.
    float grain = fract(52.983 * fract(dot(gl_FragCoord.xy, vec2(0.06711, 0.005837)))) - 0.5;
    return vec4(ground + light / (1.0 + light) + grain / 255.0, 1.0);
}
