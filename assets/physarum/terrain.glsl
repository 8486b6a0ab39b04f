// Red is wall, green food and blue light. Walls and food are lit from the upper left, as tubes are.

vec4 over(vec4 below, vec3 colour, float cover) {
    return vec4(colour, 1.0) * cover + below * (1.0 - cover);
}

vec4 shade(vec2 uv) {
    vec3 nearer = texture(pixels, uv - 0.5 * texel).rgb;
    vec3 further = texture(pixels, uv + 0.5 * texel).rgb;
    vec3 here = texture(pixels, uv).rgb;
    vec3 slope = further - nearer;
    float edge = 0.6 / max(zoom, 1.5);
    float flake = 0.5 * here.g + 0.25 * (nearer.g + further.g);

    vec4 colour = over(vec4(0.0), vec3(0.25, 0.56, 0.95), 0.3 * here.b);
    colour = over(colour, vec3(0.95, 0.91, 0.8) * (0.6 + 0.38 * flake + 0.2 * slope.g),
                  smoothstep(0.4 - 0.6 * edge, 0.4 + 0.6 * edge, flake));
    colour = over(colour, vec3(0.15, 0.18, 0.26) * (1.0 + 0.7 * slope.r),
                  smoothstep(0.45 - edge, 0.45 + edge, here.r));
    return vec4(colour.rgb / max(colour.a, 1e-4), colour.a);
}
